#include "kube/kubeconfig.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "kube/credentials.h"
#include "kube/kubeconfig_files.h"

namespace plimsoll {
namespace {

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string readable_file(const KubeconfigEntry& entry, const std::string& key) {
  std::string path = entry.file.resolved(entry.fields[key]);
  if (!path.empty() && access(path.c_str(), R_OK) != 0) {
    const std::string cause = std::generic_category().message(errno);
    entry.fields[key].fail(printable(path) + " cannot be read: " + cause,
                           "correct the path or its permissions");
  }
  return path;
}

Pem read_pem(const KubeconfigEntry& entry, const std::string& key) {
  const Field data = entry.fields[key + "-data"];
  if (data.text().empty()) return {.file = readable_file(entry, key)};
  Pem pem;
  if (!absl::Base64Unescape(std::string(data.text()), &pem.text)) {
    data.fail("this is not base64", "fetch the kubeconfig again");
  }
  return pem;
}

void read_cluster_entry(const KubeconfigEntry& cluster, Connection& connection) {
  if (const Field insecure = cluster.fields["insecure-skip-tls-verify"]; insecure.flag()) {
    insecure.fail("plimsoll always verifies the server",
                  "replace this with certificate-authority, and add tls-server-name if the certificate "
                  "names another host");
  }
  std::string& server = connection.server = cluster.fields["server"].string();
  if (server.find("://") == std::string::npos) server.insert(0, "https://");
  server.erase(server.find_last_not_of('/') + 1);
  if (!url_origin(server)) {
    cluster.fields.fail("its server is not a URL", "write it like server: https://example.com:6443");
  }
  connection.http.authority = read_pem(cluster, "certificate-authority");
  connection.http.server_name = cluster.fields["tls-server-name"].string();
  std::string& proxy = connection.http.proxy = cluster.fields["proxy-url"].string();
  // kubectl lets a SOCKS proxy resolve names, which libcurl spells with an h.
  if (proxy.starts_with("socks5:")) proxy.insert(std::string_view("socks5").size(), "h");
}

std::string describe_cluster(Field cluster, const Connection& connection) {
  nlohmann::json info{{"server", connection.server}};
  const Pem& authority = connection.http.authority;
  if (!authority.empty()) {
    info["certificate-authority-data"] =
        absl::Base64Escape(authority.text.empty() ? read_small_file(authority.file) : authority.text);
  }
  for (const char* key : {"tls-server-name", "proxy-url"}) {
    if (cluster[key]) info[key] = cluster[key].text();
  }
  for (const Field extension : cluster["extensions"].items()) {
    if (extension["name"].text() != "client.authentication.k8s.io/exec") continue;
    info["config"] = nlohmann::json::parse(extension["extension"].json());
  }
  return info.dump();
}

ExecPlugin read_plugin(const KubeconfigFile& file, Field exec) {
  ExecPlugin plugin{.api_version = exec["apiVersion"].string(),
                    .command = exec["command"].string(),
                    .arguments = exec["args"].strings(),
                    .install_hint = exec["installHint"].string(),
                    .interactive_mode = exec["interactiveMode"].string("IfAvailable")};
  if (plugin.api_version != "client.authentication.k8s.io/v1" &&
      plugin.api_version != "client.authentication.k8s.io/v1beta1") {
    exec.fail("its apiVersion is not client.authentication.k8s.io/v1 or v1beta1",
              "fetch the kubeconfig again with a current version of your provider's tool");
  }
  if (plugin.command.empty()) exec.fail("it has no command", "fetch the kubeconfig again");
  // A bare name is looked for on PATH.
  if (plugin.command.find('/') != std::string::npos) plugin.command = file.resolved(exec["command"]);
  for (const Field entry : exec["env"].items())
    plugin.environment[entry["name"].string()] = entry["value"].text();
  return plugin;
}

std::vector<HttpHeader> read_impersonation(Field user) {
  std::vector<HttpHeader> headers;
  const auto add = [&](const std::string& name, Field value) {
    if (!value.text().empty()) headers.push_back({"Impersonate-" + name, value.string()});
  };
  add("User", user["as"]);
  add("Uid", user["as-uid"]);
  for (const Field group : user["as-groups"].items()) add("Group", group);
  for (const auto& [key, values] : user["as-user-extra"].members()) {
    for (const Field value : values.items()) add("Extra-" + url_escaped(key), value);
  }
  return headers;
}

void read_user_entry(const KubeconfigEntry& user, Connection& connection) {
  const Field fields = user.fields;
  ClientCertificate& identity = connection.http.identity;
  identity = {read_pem(user, "client-certificate"), read_pem(user, "client-key")};
  if (identity.certificate.empty() != identity.key.empty()) {
    fields.fail("it has only one of a client certificate and its key", "give both");
  }
  connection.token = fields["token"].text();
  connection.token_file = readable_file(user, "tokenFile");
  connection.username = fields["username"].text();
  connection.password = fields["password"].text();
  connection.impersonation = read_impersonation(fields);
  // As in kubectl, credentials that are written down win over a plugin.
  if (!(connection.token + connection.token_file + connection.username).empty() || !identity.key.empty())
    return;
  if (const Field provider = fields["auth-provider"]) {
    provider.fail("auth-provider is not supported",
                  "use an exec plugin, such as gke-gcloud-auth-plugin or kubelogin");
  }
  if (fields["exec"]) connection.plugin = read_plugin(user.file, fields["exec"]);
}

Connection connection_of_context(const KubeconfigFiles& files, const std::string& name) {
  const KubeconfigEntry context = files.find("context", name);
  const auto named = [&](const char* sort) {
    return context.file.reading([&] { return context.fields[sort].string(); });
  };
  Connection connection;
  const KubeconfigEntry cluster = files.find("cluster", named("cluster"));
  cluster.file.reading([&] { read_cluster_entry(cluster, connection); });
  // Like kubectl, send no credentials without TLS. `kubectl proxy` needs none.
  if (named("user").empty() || !url_origin(connection.server)->starts_with("https:")) return connection;

  const KubeconfigEntry user = files.find("user", named("user"));
  const bool describes_cluster = user.file.reading([&] {
    read_user_entry(user, connection);
    return connection.plugin && user.fields["exec"]["provideClusterInfo"].flag();
  });
  if (describes_cluster) {
    connection.plugin->cluster_info =
        cluster.file.reading([&] { return describe_cluster(cluster.fields, connection); });
  }
  return connection;
}

KubeconfigFiles load_kubeconfigs(const ConnectionFlags& flags) {
  KubeconfigFiles files;
  if (flags.kubeconfig) {
    files.add(*flags.kubeconfig);
    if (files.empty())
      throw InputError(*flags.kubeconfig, "", "it is empty", "name the file that kubectl uses");
    return files;
  }
  std::vector<std::string> paths = absl::StrSplit(environment_value("KUBECONFIG"), ':', absl::SkipEmpty());
  if (paths.empty()) paths = {environment_value("HOME") + "/.kube/config"};
  for (const std::string& path : paths) {
    if (std::error_code unseen; std::filesystem::exists(path, unseen)) files.add(path);
  }
  return files;
}

std::optional<Connection> connection_of_pod(const std::string& folder) {
  std::string host = environment_value("KUBERNETES_SERVICE_HOST");
  const std::string port = environment_value("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty() || access((folder + "/token").c_str(), F_OK) != 0) return std::nullopt;
  if (host.find(':') != std::string::npos) host = "[" + host + "]";
  return Connection{.server = "https://" + host + ":" + port,
                    .own_space = read_small_file(folder + "/namespace"),
                    .http = {.authority = {.file = folder + "/ca.crt"}},
                    .token_file = folder + "/token"};
}

}  // namespace

std::optional<Connection> look_for_connection(const ConnectionFlags& flags,
                                              const std::string& service_account) {
  const KubeconfigFiles files = load_kubeconfigs(flags);
  if (files.empty()) return flags.context ? std::nullopt : connection_of_pod(service_account);
  const std::string context = flags.context ? *flags.context : files.current_context();
  if (context.empty() && !flags.context) {
    throw InputError(files.names(), "", "no current-context is set",
                     "pass --context with one that `kubectl config get-contexts` lists");
  }
  return connection_of_context(files, context);
}

Connection find_connection(const ConnectionFlags& flags) {
  if (auto connection = look_for_connection(flags)) return std::move(*connection);
  throw InputError("--kubeconfig", "", "no kubeconfig was found", "name one, or set KUBECONFIG");
}

std::string usual_namespace(const ConnectionFlags& flags) {
  const KubeconfigFiles files = load_kubeconfigs(flags);
  if (files.empty()) return find_connection(flags).own_space;
  const KubeconfigEntry context = files.find("context", flags.context.value_or(files.current_context()));
  return context.file.reading([&] { return context.fields["namespace"].string("default"); });
}

}  // namespace plimsoll
