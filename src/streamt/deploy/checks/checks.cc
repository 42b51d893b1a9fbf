#include "streamt/deploy/checks/checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "streamt/deploy/checks/assertions.h"
#include "streamt/deploy/checks/contract.h"

namespace filedge::deploy {
namespace {

using project::DataTest;
using project::Source;
using project::Stream;
using Status = CheckResult::Status;

constexpr int64_t kMessagesForContract = 100;

void conclude(CheckResult& result, Status status, std::string summary) {
  result.status = status;
  result.summary = std::move(summary);
}

void fail_for_missing_topic(CheckResult& result) {
  conclude(result, Status::kFailed, "the topic " + quote(result.stream->topic) + " does not exist");
}

void add_violations(CheckResult& result, const std::vector<Violation>& violations) {
  result.violations.insert(result.violations.end(), violations.begin(), violations.end());
}

void conclude_from_violations(CheckResult& result, const std::string& scope) {
  if (result.violations.empty()) return conclude(result, Status::kPassed, scope);
  conclude(result, Status::kFailed, count_of(std::ssize(result.violations), "violation") + " in " + scope);
}

class Checker {
 public:
  Checker(const project::Project& project, Services& services, const CheckOptions& options)
      : project_(project), services_(services), options_(options) {}

  void freshness(const Source& source, CheckResult& result) {
    const auto partitions = services_.sampler().read(source.topic, kafka::Sampler::End::kNewest, kMessagesForFreshness);
    if (!partitions) return fail_for_missing_topic(result);
    judge_freshness(*partitions, *source.freshness, result);
  }

  void contract(Source source, CheckResult& result) {
    const std::optional<RegisteredSchema> registered = complete(source);
    const std::optional<Sample> sample = sample_of(source, &source, registered, kMessagesForContract, result);
    if (!sample) return;
    if (sample->size() == 0) return conclude(result, Status::kSkipped, "the topic is empty");
    add_violations(result, check_contract(source, registered, sample->rows, services_));
    conclude_from_violations(result, count_of(sample->size(), "message"));
    const std::vector<std::string> added = added_fields(source, registered, sample->rows);
    if (added.empty() || result.status != Status::kPassed) return;
    conclude(result, Status::kWarned,
             fmt::format("{}, with {} that the contract lacks: {}", result.summary,
                         count_of(std::ssize(added), "field"), join(added, ", ")));
  }

  void declared(const DataTest& test, CheckResult& result) {
    const Stream& stream = *result.stream;
    if (test.type == DataTest::Type::kContinuous)
      return conclude(result, Status::kSkipped, "continuous tests are not run");
    if (test.assertions.empty()) return conclude(result, Status::kSkipped, "it has no assertion that is evaluated");
    if (stream.topic.empty()) return conclude(result, Status::kSkipped, "the model is not deployed");
    if (test.type == DataTest::Type::kSample) return sampled(test, result);
    if (stream.columns.empty()) return conclude(result, Status::kSkipped, "there are no columns to check against");
    for (const project::Assertion& assertion : test.assertions)
      add_violations(result, evaluate_on_columns(assertion, stream));
    conclude_from_violations(result, "the columns (a schema test reads no message)");
  }

 private:
  std::optional<RegisteredSchema> complete(Source& source) {
    if (!source.is_reference()) return std::nullopt;
    RegisteredSchema registered = fetch_schema(services_.registry(), source);
    complete_from(registered, source);
    return registered;
  }

  // `source` is null for a model. Notes what could not be decoded, or that there is no topic.
  std::optional<Sample> sample_of(const Stream& stream, const Source* source,
                                  const std::optional<RegisteredSchema>& registered, int64_t size,
                                  CheckResult& result) {
    std::optional<Sample> sample =
        take_sample(services_, {.topic = stream.topic,
                                .subject = source != nullptr ? source->subject() : "",
                                .format = source != nullptr ? source->format() : project::Format::kJson,
                                .may_be_framed = source != nullptr && source->schema,
                                .size = size,
                                .newest = options_.newest,
                                .message = source != nullptr && source->schema ? source->schema->message : "",
                                .reader_id = registered ? std::optional(registered->version.id) : std::nullopt});
    if (sample) {
      result.messages = sample->size();
      add_violations(result, sample->undecodable);
    } else {
      fail_for_missing_topic(result);
    }
    return sample;
  }

  void sampled(const DataTest& test, CheckResult& result) {
    std::optional<Source> source;
    std::optional<RegisteredSchema> registered;
    if (const Source* declared = project_.find_source(test.stream)) registered = complete(source.emplace(*declared));
    const Stream& stream = source ? *source : *result.stream;
    const std::optional<Sample> sample =
        sample_of(stream, source ? &*source : nullptr, registered, test.sample_size, result);
    if (!sample) return;
    if (sample->size() == 0) return conclude(result, Status::kFailed, "the topic is empty");
    for (const project::Assertion& assertion : test.assertions)
      add_violations(result, evaluate(assertion, stream, sample->rows));
    conclude_from_violations(result, count_of(sample->size(), "message"));
  }

  const project::Project& project_;
  Services& services_;
  const CheckOptions& options_;
};

}  // namespace

void judge_freshness(const kafka::Sampler::Messages& partitions, const project::Freshness& limits,
                     CheckResult& result) {
  std::optional<int64_t> newest_ms;
  for (const auto& [partition, messages] : partitions) {
    for (const kafka::SampledMessage& message : messages) newest_ms = std::max(newest_ms, message.timestamp_ms);
  }
  if (!newest_ms) {
    const Status status = limits.max_lag_seconds      ? Status::kFailed
                          : limits.warn_after_seconds ? Status::kWarned
                                                      : Status::kPassed;
    return conclude(result, status, "the topic is empty");
  }
  const int64_t lag = std::max<int64_t>(0, now_micros() / 1000 - *newest_ms) / 1000;
  result.lag_seconds = lag;
  const std::string age = "the newest message is " + count_of(lag, "second") + " old";
  if (lag > limits.max_lag_seconds.value_or(lag)) {
    return conclude(result, Status::kFailed, fmt::format("{}; max_lag_seconds is {}", age, *limits.max_lag_seconds));
  }
  if (lag > limits.warn_after_seconds.value_or(lag)) {
    return conclude(result, Status::kWarned,
                    fmt::format("{}; warn_after_seconds is {}", age, *limits.warn_after_seconds));
  }
  conclude(result, Status::kPassed, age);
}

const std::string& name_of(Status status) {
  static const std::vector<std::string> names{"passed", "warned", "failed", "skipped"};
  return names[static_cast<size_t>(status)];
}

const std::vector<std::string>& check_types() {
  static const std::vector<std::string> names{"freshness", "contract", "schema", "sample", "continuous"};
  return names;
}

std::vector<CheckResult> run_checks(const project::Project& project, Services& services, const CheckOptions& options) {
  Checker checker(project, services, options);
  std::vector<CheckResult> results;
  const auto run = [&](CheckResult result, bool only_warns, const std::function<void(CheckResult&)>& check) {
    if (!options.stream.empty() && options.stream != result.stream->name) return;
    if (!options.type.empty() && options.type != result.type) return;
    try {
      check(result);
    } catch (const project::Refusal& refusal) {
      if (!project.environment.runtime.kafka) throw;
      conclude(result, Status::kFailed, refusal.what());
    }
    if (only_warns && result.status == Status::kFailed) result.status = Status::kWarned;
    results.push_back(std::move(result));
  };
  for (const Source& source : project.sources) {
    const auto result_for = [&](const char* type) {
      return CheckResult{source.name + "." + type, type, &source, source.location};
    };
    if (source.freshness)
      run(result_for("freshness"), false, [&](CheckResult& result) { checker.freshness(source, result); });
    if (has_contract(source))
      run(result_for("contract"), false, [&](CheckResult& result) { checker.contract(source, result); });
  }
  for (const DataTest& test : project.tests) {
    run({test.name, name_of(test.type), project.find_stream(test.stream), test.location}, test.only_warns,
        [&](CheckResult& result) { checker.declared(test, result); });
  }
  return results;
}

}  // namespace filedge::deploy
