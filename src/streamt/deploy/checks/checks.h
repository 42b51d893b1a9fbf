// `streamt test`: freshness, contracts and declared tests, on the messages in the topics. Commits no offset.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "source/kafka/sampler.h"
#include "streamt/project/project.h"

namespace filedge::deploy {

class Services;

struct Place {
  int32_t partition = 0;
  int64_t offset = 0;
};

struct Violation {
  std::string assertion;
  std::string column;          // empty for the message as a whole
  std::optional<Place> place;  // absent when it is not about one message
  std::string problem;         // holds a value only if its column is declared, and below confidential
};

struct CheckResult {
  enum class Status { kPassed, kWarned, kFailed, kSkipped };

  std::string name;
  std::string type;  // one of check_types()
  const project::Stream* stream = nullptr;
  Location location;
  Status status = Status::kPassed;
  std::string summary;
  int64_t messages = 0;
  std::optional<int64_t> lag_seconds;
  std::vector<Violation> violations;
};

const std::string& name_of(CheckResult::Status status);
const std::vector<std::string>& check_types();

// Producers set the times, so the last message of a partition need not be its newest.
constexpr size_t kMessagesForFreshness = 16;
// By so many of each partition's last messages.
void judge_freshness(const kafka::Sampler::Messages& partitions, const project::Freshness& limits, CheckResult& result);

struct CheckOptions {
  std::string stream;  // empty for all, as is the type
  std::string type;
  bool newest = false;  // sample the newest messages, not the oldest
};

// Throws Unavailable when a server is, and project::Refusal when Kafka is not configured.
std::vector<CheckResult> run_checks(const project::Project& project, Services& services, const CheckOptions& options);

}  // namespace filedge::deploy
