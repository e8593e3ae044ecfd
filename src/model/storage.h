// Claims, volumes and what limits them.
#pragma once

#include <optional>

#include "model/labels.h"
#include "model/units.h"

namespace plimsoll {

struct AccessModes {
  bool write_once = false;
  bool write_once_pod = false;
  bool read_many = false;
  bool write_many = false;

  [[nodiscard]] bool single_node() const { return write_once && !write_many; }
  bool operator==(const AccessModes&) const = default;
};

struct Claim {
  std::string space;
  std::string name;
  std::string volume;  // spec.volumeName
  bool bound = false;  // it names a volume, binding is complete, and the volume is not lost
  std::string storage_class;
  AccessModes modes;
  Bytes size;
  bool block = false;  // volumeMode
  Selector selector;
  std::string selected_node;
  bool terminating = false;
  std::string attributes_class;
  std::string controller_uid;
};

struct Volume {
  std::string name;
  Labels labels;
  std::optional<NodeSelector> node_affinity;
  // Its CSI driver and handle; in-tree cloud disks appear under the driver that they migrated to.
  std::string driver;
  std::string handle;
  std::string storage_class;
  AccessModes modes;
  Bytes size;
  bool block = false;
  std::string claim;       // namespace/name from claimRef, or empty
  bool available = false;  // phase Available
  bool terminating = false;
  std::string attributes_class;
};

struct StorageClass {
  std::string name;
  std::string provisioner;  // in-tree names appear as their CSI driver; empty for no-provisioner
  bool waits_for_consumer = false;
  std::optional<NodeSelector> allowed_topologies;
  bool is_default = false;  // for claims that name no class
};

// One driver's entry in a CSINode, where it states a count.
struct AttachLimit {
  std::string node;
  std::string driver;
  std::int32_t count = 0;
};

// A VolumeAttachment. It can outlive the pod that needed it.
struct Attachment {
  std::string node;
  std::string volume;
};

// A CSIStorageCapacity.
struct StorageCapacity {
  std::string storage_class;
  std::optional<Selector> topology;
  Bytes largest_volume;  // maximumVolumeSize, else capacity
};

struct Storage {
  std::vector<Claim> claims;
  std::vector<Volume> volumes;
  std::vector<StorageClass> classes;
  std::vector<AttachLimit> attach_limits;
  std::vector<Attachment> attachments;
  std::vector<StorageCapacity> capacities;
  std::vector<std::string> capacity_tracking_drivers;  // CSIDrivers with storageCapacity: true
};

}  // namespace plimsoll
