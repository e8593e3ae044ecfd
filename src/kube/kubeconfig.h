// Finds the API server and the credentials for it, as kubectl does. docs/connecting.md lists what is read.
#pragma once

#include <map>

#include "http/client.h"

namespace plimsoll {

struct ConnectionFlags {
  std::optional<std::string> kubeconfig;
  std::optional<std::string> context;

  [[nodiscard]] bool given() const { return kubeconfig || context; }
};

// A program that prints credentials, such as `aws eks get-token`.
struct ExecPlugin {
  std::string api_version;
  std::string command;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;
  std::string install_hint;
  std::string interactive_mode;  // Never, IfAvailable or Always
  std::string cluster_info;      // JSON; empty without provideClusterInfo
};

struct Connection {
  std::string server;     // a URL, without a final slash
  std::string own_space;  // the namespace of the pod that plimsoll runs in; empty with a kubeconfig
  HttpOptions http;
  std::string token;
  std::string token_file;  // wins over `token`, and is read again as it rotates
  std::string username;
  std::string password;
  std::optional<ExecPlugin> plugin;
  std::vector<HttpHeader> impersonation;
};

inline constexpr const char* kServiceAccountFolder = "/var/run/secrets/kubernetes.io/serviceaccount";

// The first of: --kubeconfig, the files in KUBECONFIG or else ~/.kube/config, and the pod's service account.
// Nothing when there is none of them. Throws InputError.
[[nodiscard]] std::optional<Connection> look_for_connection(
    const ConnectionFlags& flags, const std::string& service_account = kServiceAccountFolder);

// The same, but finding none is an InputError too.
[[nodiscard]] Connection find_connection(const ConnectionFlags& flags);

// Where kubectl would look without --namespace: the context's, else the pod's own, else "default".
[[nodiscard]] std::string usual_namespace(const ConnectionFlags& flags);

}  // namespace plimsoll
