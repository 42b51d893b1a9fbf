// How a project's streams are doing now. Only reads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "streamt/deploy/checks/checks.h"
#include "streamt/project/compile.h"
#include "streamt/project/landed_table.h"

namespace filedge::deploy {

struct ConsumerLag {
  std::string reader;  // a table's or an exposure's name
  std::string group;
  int64_t lag = 0;  // offsets that it has yet to commit
};

struct StreamHealth {
  const project::Stream* stream = nullptr;
  CheckResult::Status status = CheckResult::Status::kPassed;
  std::vector<std::string> problems;
  std::optional<int64_t> partitions;  // these three if the topic exists
  std::optional<int64_t> offsets;
  std::optional<int64_t> age_seconds;  // of its newest message
  std::vector<ConsumerLag> consumers;
  std::string job_state;  // of a model, where there is a Flink cluster
};

// Sources, then models. Throws Unavailable if Kafka is; a Flink that is only makes its jobs fail.
std::vector<StreamHealth> health_of(const project::Project& project, const std::vector<project::Artifact>& artifacts,
                                    const std::vector<project::LandedTable>& tables, Services& services);

}  // namespace filedge::deploy
