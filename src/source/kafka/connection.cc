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

std::string property_problem(const std::string& name, const std::string& value) {
  const Conf conf(rd_kafka_conf_new());
  char problem[512];
  const auto result = rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), problem, sizeof problem);
  if (result == RD_KAFKA_CONF_OK) return "";
  if (result == RD_KAFKA_CONF_UNKNOWN) return "librdkafka has no setting " + quote(name);
  return is_secret_property(name) ? "librdkafka refuses the value of " + quote(name) : printable(problem);
}

}  // namespace filedge::kafka
