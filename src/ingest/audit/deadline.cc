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

struct Window {
  int64_t opening;
  int64_t deadline;
};

// Of the latest deadline from the day of `since` until `now`.
std::optional<Window> last_window(const pipeline::Expectation& expect, const rows::TimeZone& zone, int64_t since,
                                  int64_t now) {
  for (int64_t day = zone.to_local(now) / kMicrosPerDay; day >= zone.to_local(since) / kMicrosPerDay; --day) {
    const int64_t deadline = instant_of(zone, day, expect.by_minute.value_or(0));
    if (deadline <= now && is_expected_on(expect, day))
      return Window{std::min(instant_of(zone, day, 0), deadline - kShortestWindow), deadline};
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> missed_deadline(const pipeline::Expectation& expect, std::span<const int64_t> arrivals,
                                       int64_t since, int64_t now) {
  if (expect.within_seconds) {
    const int64_t deadline = (arrivals.empty() ? since : arrivals[0]) + *expect.within_seconds * kMicrosPerSecond;
    return now >= deadline ? std::optional(deadline) : std::nullopt;
  }
  const std::unique_ptr<rows::TimeZone> zone = rows::TimeZone::find(expect.timezone);
  if (!zone) throw ConfigError("a deadline is in the unknown timezone " + quote(expect.timezone) + ".");
  const std::optional<Window> window = last_window(expect, *zone, since, now);
  if (!window) return std::nullopt;
  if (arrivals.empty() || arrivals[0] < window->opening) return window->deadline;

  // A File that comes late on the day that it was due is not the next day's too.
  const std::optional<Window> before = last_window(expect, *zone, since, window->deadline - 1);
  const auto day_of = [&](int64_t instant) { return zone->to_local(instant) / kMicrosPerDay; };
  const bool is_of_the_day_before = before && day_of(arrivals[0]) == day_of(before->deadline) &&
                                    (arrivals.size() < 2 || arrivals[1] < before->opening) && before->deadline >= since;
  return is_of_the_day_before ? std::optional(window->deadline) : std::nullopt;
}

}  // namespace filedge::audit
