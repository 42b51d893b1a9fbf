#include "source/kafka/project_connection.h"

#include "base/text.h"
#include "source/kafka/group_consumer.h"

namespace filedge::kafka {

Connection connection_to(const project::KafkaRuntime& cluster) {
  for (const auto& [name, value] : cluster.properties) {
    if (is_pinned_property(name))
      throw ConfigError(cluster.location, quote(name) + " cannot be set: exactly-once depends on it.");
  }
  return {.brokers = split_brokers(cluster.bootstrap_servers),
          .security_protocol = cluster.security_protocol,
          .sasl_mechanism = cluster.sasl_mechanism,
          .sasl_username = cluster.sasl_username,
          .sasl_password = cluster.sasl_password,
          .ssl_ca_location = cluster.tls.ca,
          .ssl_certificate_location = cluster.tls.certificate,
          .ssl_key_location = cluster.tls.key,
          .ssl_key_password = cluster.tls.key_password,
          .properties = cluster.properties};
}

}  // namespace filedge::kafka
