#include "streamt/deploy/services.h"

#include "format/schema/decoder.h"
#include "source/kafka/project_connection.h"
#include "streamt/project/clients.h"
#include "streamt/project/diagnostics.h"

namespace filedge::deploy {

kafka::Connection Services::connection() const {
  if (!runtime_.kafka) {
    throw project::Refusal(project::code::kMissingConfig, "this needs Kafka. Set runtime.kafka.bootstrap_servers.");
  }
  kafka::Connection connection = kafka::connection_to(*runtime_.kafka);
  if (const std::string problem = sign_in_problem(connection); !problem.empty())
    throw project::Refusal(project::code::kMissingConfig, problem, runtime_.kafka->location);
  return connection;
}

kafka::Admin& Services::admin() { return admin_ ? *admin_ : admin_.emplace(connection()); }

kafka::Sampler& Services::sampler() {
  return sampler_ ? *sampler_ : sampler_.emplace(connection(), schema::kSchemaIdHeader);
}

schema::Registry& Services::registry() {
  if (registry_) return *registry_;
  if (!runtime_.registry) {
    throw project::Refusal(project::code::kMissingConfig,
                           "this needs a schema registry. Set runtime.schema_registry.url.");
  }
  return registry_.emplace(project::registry_settings(*runtime_.registry));
}

Flink& Services::flink(const project::FlinkCluster& cluster) {
  return flinks_.try_emplace(cluster.name, cluster).first->second;
}

}  // namespace filedge::deploy
