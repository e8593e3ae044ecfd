// Claims, volumes, and the objects that limit where volumes can be made and attached.
#include "formats/objects/amounts.h"
#include "formats/objects/decoders.h"
#include "formats/objects/selectors.h"

namespace plimsoll {
namespace {

// An in-tree plugin, and the CSI driver that took over its volumes.
struct MigratedPlugin {
  std::string_view source;
  std::string_view handle;
  std::string_view provisioner;
  std::string_view driver;
};

constexpr auto kMigratedPlugins = std::to_array<MigratedPlugin>({
    {"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
    {"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
    {"azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com"},
    {"azureFile", "shareName", "kubernetes.io/azure-file", "file.csi.azure.com"},
    {"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org"},
    {"vsphereVolume", "volumePath", "kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com"},
    {"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com"},
});

InlineDisk read_migrated_disk(const MigratedPlugin& plugin, Field source) {
  InlineDisk disk{std::string(plugin.driver), source[plugin.handle].string(), true};
  // kube-scheduler sees conflicts only for these two.
  if (plugin.source == "gcePersistentDisk") disk.shareable = source["readOnly"].flag();
  if (plugin.source == "awsElasticBlockStore") {
    disk.shareable = false;
    disk.handle.erase(0, disk.handle.rfind('/') + 1);  // aws://zone/vol-1 is vol-1
  }
  return disk;
}

// Two images of one name are the same image if they have a monitor in common.
std::vector<InlineDisk> read_ceph_image(Field source) {
  const std::string image = "rbd:" + source["pool"].string("rbd") + "/" + source["image"].string() + "@";
  std::vector<InlineDisk> disks;
  for (const Field monitor : source["monitors"].items())
    disks.push_back({"", image + monitor.string(), source["readOnly"].flag()});
  return disks;
}

AccessModes read_access_modes(Field list) {
  AccessModes modes;
  for (const Field item : list.items()) {
    const std::string_view mode = item.text();
    modes.write_once |= mode == "ReadWriteOnce";
    modes.write_once_pod |= mode == "ReadWriteOncePod";
    modes.read_many |= mode == "ReadOnlyMany";
    modes.write_many |= mode == "ReadWriteMany";
  }
  return modes;
}

// The beta annotation still overrides the field.
std::string read_class_name(const RawObject& raw) {
  const Field beta = raw.annotations["volume.beta.kubernetes.io/storage-class"];
  return (beta ? beta : raw.spec["storageClassName"]).string();
}

}  // namespace

std::vector<InlineDisk> read_in_tree_disk(Field volume) {
  for (const auto& [type, source] : volume.members()) {
    for (const MigratedPlugin& plugin : kMigratedPlugins) {
      if (type == plugin.source) return {read_migrated_disk(plugin, source)};
    }
    if (type == "iscsi") return {{"", "iscsi:" + source["iqn"].string(), source["readOnly"].flag()}};
    if (type == "rbd") return read_ceph_image(source);
  }
  return {};
}

ObjectValue decode_claim(const RawObject& raw) {
  SelectorReader selectors;
  Claim claim{
      .space = raw.space,
      .name = raw.name,
      .volume = raw.spec["volumeName"].string(),
      .storage_class = read_class_name(raw),
      .modes = read_access_modes(raw.spec["accessModes"]),
      .size = read_volume_size(raw.spec["resources"]["requests"]["storage"]),
      .block = raw.spec["volumeMode"].text() == "Block",
      .selector = selectors.labels(raw.spec["selector"]).value_or(Selector{}),
      .selected_node = raw.annotations["volume.kubernetes.io/selected-node"].string(),
      .terminating = raw.terminating(),
      .attributes_class = raw.spec["volumeAttributesClassName"].string(),
      .controller_uid = raw.controller_uid(),
  };
  claim.bound = !claim.volume.empty() && raw.annotations["pv.kubernetes.io/bind-completed"] &&
                raw.status["phase"].text() != "Lost";
  // No label is in an empty set of values, so no volume is taken to match.
  if (selectors.met_unknown_operator()) claim.selector = {{.op = Operator::in}};
  return claim;
}

ObjectValue decode_volume(const RawObject& raw) {
  Volume volume{
      .name = raw.name,
      .labels = read_labels(raw.metadata["labels"]),
      .node_affinity = SelectorReader().nodes(raw.spec["nodeAffinity"]["required"]),
      .storage_class = read_class_name(raw),
      .modes = read_access_modes(raw.spec["accessModes"]),
      .size = read_volume_size(raw.spec["capacity"]["storage"]),
      .block = raw.spec["volumeMode"].text() == "Block",
      .available = raw.status["phase"].text() == "Available",
      .terminating = raw.terminating(),
      .attributes_class = raw.spec["volumeAttributesClassName"].string(),
  };
  if (const Field csi = raw.spec["csi"]) {
    volume.driver = csi["driver"].text();
    volume.handle = csi["volumeHandle"].text();
  } else if (const auto disks = read_in_tree_disk(raw.spec); !disks.empty() && !disks[0].driver.empty()) {
    volume.driver = disks[0].driver;
    volume.handle = disks[0].handle;
  }
  if (const Field claim = raw.spec["claimRef"])
    volume.claim = claim["namespace"].string() + "/" + claim["name"].string();
  return volume;
}

ObjectValue decode_storage_class(const RawObject& raw) {
  StorageClass storage_class{
      .name = raw.name,
      .provisioner = raw.root["provisioner"].string(),
      .waits_for_consumer = raw.root["volumeBindingMode"].text() == "WaitForFirstConsumer",
      .is_default = raw.annotations["storageclass.kubernetes.io/is-default-class"].text() == "true" ||
                    raw.annotations["storageclass.beta.kubernetes.io/is-default-class"].text() == "true",
  };
  if (storage_class.provisioner == "kubernetes.io/no-provisioner") storage_class.provisioner.clear();
  for (const MigratedPlugin& plugin : kMigratedPlugins) {
    if (storage_class.provisioner == plugin.provisioner) storage_class.provisioner = plugin.driver;
  }
  NodeSelector topologies;
  for (const Field topology : raw.root["allowedTopologies"].items()) {
    Selector& labels = topologies.emplace_back().labels;
    for (const Field expression : topology["matchLabelExpressions"].items()) {
      labels.push_back({expression["key"].string(), Operator::in, expression["values"].strings()});
    }
  }
  if (!topologies.empty()) storage_class.allowed_topologies = std::move(topologies);
  return storage_class;
}

ObjectValue decode_csi_node(const RawObject& raw) {
  std::vector<AttachLimit> limits;
  for (const Field driver : raw.spec["drivers"].items()) {
    const Field count = driver["allocatable"]["count"];
    if (count) limits.push_back({raw.name, driver["name"].string(), count.int32()});
  }
  return limits;
}

ObjectValue decode_csi_driver(const RawObject& raw) {
  if (!raw.spec["storageCapacity"].flag()) return Inert{};
  return CapacityTrackingDriver{raw.name};
}

ObjectValue decode_attachment(const RawObject& raw) {
  const Field volume = raw.spec["source"]["persistentVolumeName"];
  if (!volume) return Inert{};
  return Attachment{raw.spec["nodeName"].string(), volume.string()};
}

ObjectValue decode_storage_capacity(const RawObject& raw) {
  SelectorReader selectors;
  const Field largest = raw.root["maximumVolumeSize"];
  StorageCapacity capacity{raw.root["storageClassName"].string(), selectors.labels(raw.root["nodeTopology"]),
                           read_volume_size(largest ? largest : raw.root["capacity"])};
  if (selectors.met_unknown_operator()) capacity.topology.reset();
  return capacity;
}

}  // namespace plimsoll
