// The table's newest data is as young as the contract promises.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "ingest/pipeline/redrop.h"
#include "ingest/proof/checks_internal.h"

namespace filedge::proof {
namespace {

std::string describe_seconds(int64_t seconds) {
  constexpr int64_t kMinute = 60;
  constexpr int64_t kHour = 60 * kMinute;
  if (seconds >= 2 * kHour) return count_of(seconds / kHour, "hour");
  return seconds >= 2 * kMinute ? count_of(seconds / kMinute, "minute") : count_of(seconds, "second");
}

}  // namespace

// A backlog that loads today is not fresh, so the producer's time counts where it is earlier than the commit.
void check_freshness(Case& subject, const pipeline::ContractTerms& contract) {
  const AuditedFile* newest = nullptr;
  int64_t newest_time = 0;
  for (const auto& [hash, file] : subject.files) {
    if (!file.is_loaded() || file.record.row_count == 0 || pipeline::is_redrop(subject.pipeline, file.record.filename))
      continue;
    const int64_t committed_at = parse_timestamp(file.updated_at).value_or(0);
    const int64_t time = std::min(committed_at, file.produced_at.value_or(committed_at));
    if (!newest || time > newest_time) {
      newest = &file;
      newest_time = time;
    }
  }
  std::optional<int64_t>& age = subject.report.age_seconds;
  if (newest) age = std::max<int64_t>(0, now_micros() - newest_time) / kMicrosPerSecond;

  const auto exceeds = [&](std::optional<int64_t> limit) { return limit && (!age || *age > *limit); };
  const auto problem = [&](const char* verb, int64_t limit) {
    return fmt::format("{}, and the contract of {} {} {}.",
                       age ? "The table's newest data is " + describe_seconds(*age) + " old" : "No row has loaded",
                       quote(contract.source), verb, describe_seconds(limit));
  };
  if (exceeds(contract.max_lag_seconds)) {
    subject.add("stale", newest ? newest->record : audit::Record(), problem("allows", *contract.max_lag_seconds),
                fmt::format("See that filedge-materialize and filedge run are running. If the topic is silent, ask {}.",
                            contract.owner ? printable(*contract.owner) : "its producer"));
  } else if (exceeds(contract.warn_after_seconds)) {
    subject.report.notes.push_back(problem("warns after", *contract.warn_after_seconds));
  }
}

}  // namespace filedge::proof
