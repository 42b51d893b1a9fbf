// The servers of an environment. Each is first spoken to when it is first needed.
#pragma once

#include <map>
#include <optional>

#include "format/schema/registry.h"
#include "source/kafka/admin.h"
#include "source/kafka/sampler.h"
#include "streamt/deploy/flink.h"
#include "streamt/project/runtime.h"

namespace filedge::deploy {

// Asking for one that the runtime does not configure throws project::Refusal.
class Services {
 public:
  explicit Services(const project::Runtime& runtime) : runtime_(runtime) {}

  bool has_registry() const { return runtime_.registry.has_value(); }

  kafka::Admin& admin();
  kafka::Sampler& sampler();
  schema::Registry& registry();
  Flink& flink(const project::FlinkCluster& cluster);

 private:
  kafka::Connection connection() const;

  const project::Runtime& runtime_;
  std::optional<kafka::Admin> admin_;
  std::optional<kafka::Sampler> sampler_;
  std::optional<schema::Registry> registry_;
  std::map<std::string, Flink> flinks_;
};

}  // namespace filedge::deploy
