#include <fmt/format.h>

#include "base/file.h"
#include "streamt/project/flink/tables.h"

namespace filedge::project::flink {
namespace {

// The SQL connector carries its own copy of the Kafka client, under this prefix.
constexpr std::string_view kSecurityPackage = "org.apache.flink.kafka.shaded.org.apache.kafka.common.security";

std::string secret(const std::string& value, std::string_view key, Secrets secrets) {
  return secrets == Secrets::kValues ? value : fmt::format("<runtime.{}>", key);
}

// By value, since Flink's machines do not have our files.
std::string contents(const std::string& path, std::string_view key, Secrets secrets) {
  return secrets == Secrets::kValues ? File::open(path).read_up_to(1 << 20) : fmt::format("<file at runtime.{}>", key);
}

std::string jaas_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

void add_tls(Options& options, const std::string& prefix, const std::string& block, const TlsFiles& tls,
             Secrets secrets) {
  const auto add = [&](const char* name, std::string value) { options.emplace_back(prefix + name, std::move(value)); };
  if (!tls.ca.empty()) {
    add("ssl.truststore.type", "PEM");
    add("ssl.truststore.certificates", contents(tls.ca, block + ".ssl_ca_location", secrets));
  }
  if (tls.certificate.empty() || tls.key.empty()) return;
  add("ssl.keystore.type", "PEM");
  add("ssl.keystore.certificate.chain", contents(tls.certificate, block + ".ssl_certificate_location", secrets));
  add("ssl.keystore.key", contents(tls.key, block + ".ssl_key_location", secrets));
  if (!tls.key_password.empty())
    add("ssl.key.password", secret(tls.key_password, block + ".ssl_key_password", secrets));
}

}  // namespace

Options kafka_options(const Runtime& runtime, Secrets secrets) {
  if (!runtime.kafka) return {{"properties.bootstrap.servers", "<runtime.kafka.bootstrap_servers>"}};
  const KafkaRuntime& kafka = *runtime.kafka;
  const std::string& internal = kafka.bootstrap_servers_internal;
  Options options{{"properties.bootstrap.servers", internal.empty() ? kafka.bootstrap_servers : internal}};
  if (!kafka.security_protocol.empty()) options.emplace_back("properties.security.protocol", kafka.security_protocol);
  if (kafka.security_protocol.starts_with("SASL") && kafka.signs_in_by_password()) {
    options.emplace_back("properties.sasl.mechanism", kafka.sasl_mechanism);
    options.emplace_back(
        "properties.sasl.jaas.config",
        fmt::format(R"({}.{} required username="{}" password="{}";)", kSecurityPackage,
                    kafka.sasl_mechanism == "PLAIN" ? "plain.PlainLoginModule" : "scram.ScramLoginModule",
                    jaas_text(secret(kafka.sasl_username, "kafka.sasl_username", secrets)),
                    jaas_text(secret(kafka.sasl_password, "kafka.sasl_password", secrets))));
  }
  add_tls(options, "properties.", "kafka", kafka.tls, secrets);
  return options;
}

Options registry_options(const Runtime& runtime, Secrets secrets) {
  if (!runtime.registry) return {{"avro-confluent.url", "<runtime.schema_registry.url>"}};
  const RegistryRuntime& registry = *runtime.registry;
  Options options{{"avro-confluent.url", registry.url_internal.empty() ? registry.url : registry.url_internal}};
  if (!registry.username.empty()) {
    options.emplace_back("avro-confluent.basic-auth.credentials-source", "USER_INFO");
    options.emplace_back("avro-confluent.basic-auth.user-info",
                         secret(registry.username, "schema_registry.username", secrets) + ":" +
                             secret(registry.password, "schema_registry.password", secrets));
  }
  add_tls(options, "avro-confluent.properties.schema.registry.", "schema_registry", registry.tls, secrets);
  return options;
}

}  // namespace filedge::project::flink
