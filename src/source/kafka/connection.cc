#include "source/kafka/connection.h"

#include <algorithm>

#include "base/text.h"
#include "source/kafka/handles.h"

namespace filedge::kafka {

std::vector<std::string> split_brokers(const std::string& list) {
  std::vector<std::string> brokers;
  for (const std::string& item : split(list, ',')) {
    if (!trim(item).empty()) brokers.emplace_back(trim(item));
  }
  return brokers;
}

bool is_secret_property(const std::string& name) {
  constexpr std::string_view kEndings[] = {"password", "passphrase",  "secret",
                                           "key.pem",  "jaas.config", "oauthbearer.config"};
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return name.ends_with(ending); });
}

std::string sign_in_problem(const Connection& connection) {
  const auto is_set = [&](const char* name) { return connection.properties.contains(name); };
  const auto names_it = [&](const char* name) {
    return is_set(name) && connection.properties.at(name) == "OAUTHBEARER";
  };
  const bool uses_tokens =
      connection.sasl_mechanism == "OAUTHBEARER" || names_it("sasl.mechanism") || names_it("sasl.mechanisms");
  if (!uses_tokens || is_set("sasl.oauthbearer.method") || is_set("enable.sasl.oauthbearer.unsecure.jwt")) return "";
  return "OAUTHBEARER needs to know where its tokens come from. Under 'librdkafka', set sasl.oauthbearer.method: oidc, "
         "sasl.oauthbearer.token.endpoint.url, sasl.oauthbearer.client.id and sasl.oauthbearer.client.secret.";
}

std::string property_problem(const std::string& name, const std::string& value) {
  const Conf conf(rd_kafka_conf_new());
  char problem[512];
  const auto result = rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), problem, sizeof problem);
  if (result == RD_KAFKA_CONF_OK) return "";
  if (result == RD_KAFKA_CONF_UNKNOWN) return "librdkafka has no setting " + quote(name);
  return is_secret_property(name) ? "librdkafka refuses the value of " + quote(name) : printable(problem);
}

}  // namespace filedge::kafka
