#include "streamt/project/runtime.h"

#include "base/text.h"

namespace filedge::project {

const FlinkCluster* Runtime::find_flink_cluster(const std::string& name) const {
  const auto found = flink_clusters.find(name.empty() ? default_flink_cluster : name);
  return found == flink_clusters.end() ? nullptr : &found->second;
}

std::string Runtime::scrub(std::string text) const {
  const auto hide = [&](std::initializer_list<std::string> secrets) {
    for (const std::string& secret : secrets) {
      if (secret.empty()) continue;
      for (size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 3)) {
        text.replace(at, secret.size(), "***");
      }
    }
  };
  if (kafka) hide({kafka->sasl_password, kafka->tls.key_password});
  for (const auto& [name, value] : kafka ? kafka->properties : decltype(kafka->properties)()) {
    if (contains_any(name, {"password", "passphrase", "secret", "key.pem", ".config"})) hide({value});
  }
  if (registry) hide({registry->password, registry->tls.key_password});
  for (const auto& [name, cluster] : flink_clusters)
    hide({cluster.password, cluster.api_key, cluster.tls.key_password});
  return text;
}

}  // namespace filedge::project
