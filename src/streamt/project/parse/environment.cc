#include <algorithm>

#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "streamt/project/parse/parse.h"
#include "streamt/project/parse/variables.h"

namespace filedge::project {
namespace {

class RuntimeReader {
 public:
  RuntimeReader(Reader& reader, const Variables& variables, const LoadOptions& options, Runtime& runtime)
      : reader_(reader), variables_(variables), options_(options), runtime_(runtime) {}

  void read(const Node& node) {
    reader_.read(
        node, {{"kafka", expanded(&RuntimeReader::kafka)},
               {"schema_registry", expanded(&RuntimeReader::registry)},
               {"flink", options_.reads_flink ? expanded(&RuntimeReader::flink) : Read([](const Node& /*unread*/) {})},
               {"connect", reader_.not_acted_on("Kafka Connect sinks are not deployed")},
               {"conduktor", reader_.not_acted_on("Conduktor Gateway is not configured from here")},
               {"kafka_streams", reader_.not_acted_on("every SQL model runs as a Flink job")}});
  }

 private:
  Read expanded(void (RuntimeReader::*read_block)(const Node&)) {
    return [this, read_block](Node node) {
      if (variables_.expand(node, reader_.diagnostics())) (this->*read_block)(node);
    };
  }

  Read as_path(std::string& target) {
    return [this, &target](const Node& node) {
      target =
          node.as_string().empty() || node.text.starts_with('/') ? node.text : join_path(options_.folder, node.text);
    };
  }

  static Read as_url(std::string& target) {
    return [&target](const Node& node) {
      const std::string& url = node.as_name();
      if (!url.starts_with("http://") && !url.starts_with("https://")) {
        node.fail(quote(node.key) + " must start with http:// or https://.");
      }
      if (redact_url(url) != url || url.find('@') != std::string::npos) {
        node.fail("give the credentials of " + quote(node.key) + " as 'username' and 'password', not in the URL.");
      }
      target = url.substr(0, url.find_last_not_of('/') + 1);
    };
  }

  // In any letter case. Empty, as from ${NAME:-}, counts as absent.
  static Read as_word(std::string& target, const std::vector<std::string>& words) {
    return [&target, words](const Node& node) {
      if (node.as_string().empty()) return;
      const auto found = std::ranges::find(words, ascii_lower(node.text), ascii_lower);
      target = found != words.end() ? *found : words[node.as_one_of(words)];
    };
  }

  void kafka(const Node& node) {
    KafkaRuntime& kafka = runtime_.kafka.emplace(KafkaRuntime{.location = node.location});
    const auto read_properties = [&](const Node& block) {
      for (const Node& property : block.as_map()) kafka.properties[property.key] = property.as_string();
    };
    reader_.read(
        node,
        {{"bootstrap_servers", as_name(kafka.bootstrap_servers), Key::kRequired},
         {"bootstrap_servers_internal", as_text(kafka.bootstrap_servers_internal)},
         {"security_protocol", as_word(kafka.security_protocol, {"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"})},
         {"sasl_mechanism",
          as_word(kafka.sasl_mechanism, {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI"})},
         {"sasl_username", as_text(kafka.sasl_username)},
         {"sasl_password", as_text(kafka.sasl_password)},
         {"ssl_ca_location", as_path(kafka.tls.ca)},
         {"ssl_certificate_location", as_path(kafka.tls.certificate)},
         {"ssl_key_location", as_path(kafka.tls.key)},
         {"ssl_key_password", as_text(kafka.tls.key_password)},
         {"librdkafka", read_properties}});
    if (kafka.security_protocol.starts_with("SASL") && kafka.sasl_mechanism.empty()) kafka.sasl_mechanism = "PLAIN";
  }

  void registry(const Node& node) {
    RegistryRuntime& registry = runtime_.registry.emplace();
    reader_.read(node, {{"url", as_url(registry.url), Key::kRequired},
                        {"url_internal", as_url(registry.url_internal)},
                        {"username", as_text(registry.username)},
                        {"password", as_text(registry.password)},
                        {"ssl_ca_location", as_path(registry.tls.ca)},
                        {"ssl_certificate_location", as_path(registry.tls.certificate)},
                        {"ssl_key_location", as_path(registry.tls.key)},
                        {"ssl_key_password", as_text(registry.tls.key_password)}});
  }

  void cluster(const Node& node) {
    FlinkCluster& cluster = runtime_.flink_clusters[node.key] = {.name = node.key, .location = node.location};
    const auto read_type = [&](const Node& type) {
      if (type.as_name() != "rest") reader_.not_acted_on("every cluster is reached through its REST API")(type);
    };
    reader_.read(node, {{"type", read_type},
                        {"rest_url", as_url(cluster.rest_url)},
                        {"sql_gateway_url", as_url(cluster.sql_gateway_url)},
                        {"version", as_remark()},
                        {"environment", as_remark()},
                        {"api_key", as_text(cluster.api_key)},
                        {"username", as_text(cluster.username)},
                        {"password", as_text(cluster.password)},
                        {"timeout", as_integer(cluster.timeout_seconds, 1)},
                        {"retries", as_integer(cluster.retries, 0, 100)},
                        {"statement_timeout", as_integer(cluster.statement_timeout_seconds, 1)},
                        {"ssl_ca_location", as_path(cluster.tls.ca)},
                        {"ssl_certificate_location", as_path(cluster.tls.certificate)},
                        {"ssl_key_location", as_path(cluster.tls.key)},
                        {"ssl_key_password", as_text(cluster.tls.key_password)}});
  }

  void flink(const Node& node) {
    std::vector<std::string> names;
    const auto read_clusters = [&](const Node& clusters) {
      for (const Node& entry : clusters.as_map()) {
        names.push_back(entry.key);
        cluster(entry);
      }
      if (names.size() == 1) runtime_.default_flink_cluster = names[0];
    };
    const auto read_default = [&](const Node& name) { runtime_.default_flink_cluster = names[name.as_one_of(names)]; };
    reader_.read(node, {{"clusters", read_clusters}, {"default", read_default}});
  }

  Reader& reader_;
  const Variables& variables_;
  const LoadOptions& options_;
  Runtime& runtime_;
};

std::string stem_of(const std::string& path) { return base_name(path.substr(0, path.rfind('.'))); }

// Empty for a project without environments.
std::string choose_environment_file(const LoadOptions& options) {
  const std::optional<std::string> name =
      options.environment ? options.environment : environment_variable("STREAMT_ENV");
  const std::vector<std::string> names = environment_names(options.folder);
  if (names.empty()) {
    if (options.environment.value_or("default") == "default") return "";
    throw Refusal(code::kEnvironment,
                  "there is no environment " + quote(*name) + ": the project has no environments/.");
  }
  for (const std::string& path : yaml_files_in(join_path(options.folder, "environments"))) {
    if (stem_of(path) == name) return path;
  }
  const std::string problem = name ? "there is no environment " + quote(*name) + "." : "no environment is chosen.";
  throw Refusal(code::kEnvironment, problem + " Set --env or STREAMT_ENV to one of: " + join(names, ", ") + ".");
}

void parse_environment(Reader& reader, const Node& node, RuntimeReader& runtime, Environment& environment) {
  Safety& safety = environment.safety;
  bool is_protected = false;
  const auto read_name = [&](const Node& name) {
    if (name.as_name() != environment.name)
      name.fail("the name must be that of the file, " + quote(environment.name) + ".");
  };
  reader.read(
      node, {{"environment",
              reader.block({{"name", read_name}, {"description", as_remark()}, {"protected", as_flag(is_protected)}})},
             {"runtime", [&](const Node& block) { runtime.read(block); }},
             {"safety", reader.block({{"confirm_apply", as_flag(safety.confirm_apply)},
                                      {"allow_destructive", as_flag(safety.allow_destructive)},
                                      {"require_reviewed_plan", as_flag(safety.require_reviewed_plan)},
                                      {"require_remote_state", as_flag(safety.needs_remote_state)}})},
             {"deployment_state", as_deployment_state(safety)}});
  if (is_protected) safety.confirm_apply = safety.require_reviewed_plan = true;
}

}  // namespace

std::vector<std::string> environment_names(const std::string& folder) {
  std::vector<std::string> names = yaml_files_in(join_path(folder, "environments"));
  std::ranges::transform(names, names.begin(), stem_of);
  return names;
}

Read as_deployment_state(Safety& safety) {
  return [&safety](const Node& node) {
    const Node* backend = node.find("backend");
    if (backend != nullptr && backend->as_name() != "local") safety.needs_remote_state = true;
  };
}

Environment load_environment(Reader& reader, const LoadOptions& options, const Node* root_runtime) {
  Environment environment;
  const std::string path = choose_environment_file(options);
  if (!path.empty()) environment.name = stem_of(path);

  Variables variables;
  variables.read_file(join_path(options.folder, ".env"), reader.diagnostics());
  variables.read_file(join_path(options.folder, ".env." + environment.name), reader.diagnostics());
  RuntimeReader runtime(reader, variables, options, environment.runtime);
  if (path.empty()) {
    if (root_runtime != nullptr) runtime.read(*root_runtime);
    return environment;
  }
  if (root_runtime != nullptr) reader.not_acted_on("each file in environments/ has its own")(*root_runtime);
  if (const auto node = try_load_yaml(path, reader.diagnostics()))
    parse_environment(reader, *node, runtime, environment);
  return environment;
}

}  // namespace filedge::project
