// Where a project runs: the `runtime` block of the chosen environment, with its variables filled in.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace filedge::project {

struct TlsFiles {
  std::string ca;
  std::string certificate;
  std::string key;
  std::string key_password;
};

struct KafkaRuntime {
  std::string bootstrap_servers;
  std::string bootstrap_servers_internal;  // as Flink reaches them, if that differs
  std::string security_protocol;           // in capitals, as is the mechanism
  std::string sasl_mechanism;
  std::string sasl_username;
  std::string sasl_password;
  TlsFiles tls;
  std::map<std::string, std::string> properties;  // librdkafka's
  Location location;

  bool signs_in_by_password() const { return sasl_mechanism != "OAUTHBEARER" && sasl_mechanism != "GSSAPI"; }
};

struct RegistryRuntime {
  std::string url;
  std::string url_internal;
  std::string username;
  std::string password;
  TlsFiles tls;
};

struct FlinkCluster {
  std::string name;
  std::string rest_url;
  std::string sql_gateway_url;
  std::string username;
  std::string password;
  std::string api_key;
  TlsFiles tls;
  int64_t timeout_seconds = 30;
  int64_t retries = 3;
  int64_t statement_timeout_seconds = 180;
  Location location;
};

struct Runtime {
  std::optional<KafkaRuntime> kafka;
  std::optional<RegistryRuntime> registry;
  std::map<std::string, FlinkCluster> flink_clusters;
  std::string default_flink_cluster;

  // The cluster of that name, or the default for an empty name. Null when there is none.
  const FlinkCluster* find_flink_cluster(const std::string& name) const;
  // `text` without any password or key of this runtime: for messages that a server wrote.
  std::string scrub(std::string text) const;
};

struct Safety {
  bool confirm_apply = false;
  bool require_reviewed_plan = false;
  bool allow_destructive = false;
  bool needs_remote_state = false;
};

struct Environment {
  std::string name = "default";
  Runtime runtime;
  Safety safety;
};

}  // namespace filedge::project
