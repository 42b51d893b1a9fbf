#include "ingest/audit/deadline.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"
#include "format/rows/values/time_zone.h"

namespace filedge::audit {
namespace {

constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
// A File for an early deadline may well come the evening before.
constexpr int64_t kShortestWindow = kMicrosPerDay / 2;

bool is_expected_on(const pipeline::Expectation& expect, int64_t day) {
  constexpr int kThursday = 4;  // the first day of 1970
  return (expect.weekdays.empty() || std::ranges::count(expect.weekdays, (day + kThursday) % 7) > 0) &&
         std::ranges::count(expect.except_days, day) == 0;
}

// For a time that the clocks skip, the moment at which they do.
int64_t instant_of(const rows::TimeZone& zone, int64_t day, int minute) {
  for (int64_t local = day * kMicrosPerDay + minute * kMicrosPerMinute;; local += kMicrosPerMinute) {
    if (const std::optional<int64_t> instant = zone.to_utc(local)) return *instant;
  }
}

}  // namespace

std::optional<int64_t> missed_deadline(const pipeline::Expectation& expect, std::optional<int64_t> last_arrival,
                                       int64_t since, int64_t now) {
  if (expect.within_seconds) {
    const int64_t deadline = last_arrival.value_or(since) + *expect.within_seconds * kMicrosPerSecond;
    return now >= deadline ? std::optional(deadline) : std::nullopt;
  }
  const std::unique_ptr<rows::TimeZone> zone = rows::TimeZone::find(expect.timezone);
  if (!zone) throw ConfigError("a deadline is in the unknown timezone " + quote(expect.timezone) + ".");
  for (int64_t day = zone->to_local(now) / kMicrosPerDay; day >= 0; --day) {
    const int64_t deadline = instant_of(*zone, day, expect.by_minute.value_or(0));
    if (deadline > now || !is_expected_on(expect, day)) continue;
    const int64_t opening = std::min(instant_of(*zone, day, 0), deadline - kShortestWindow);
    return last_arrival >= opening ? std::nullopt : std::optional(deadline);
  }
  return std::nullopt;
}

}  // namespace filedge::audit
