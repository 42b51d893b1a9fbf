#include "format/rows/values/zone_rule.h"

#include <string>
#include <vector>

#include "base/text.h"
#include "format/calendar.h"
#include "format/rows/values/time_scanner.h"

namespace filedge::rows {
namespace {

int parse_seconds(std::string_view text) {
  TimeScanner in(text);
  const int sign = in.skip_one_of("+-") == '-' ? -1 : 1;
  int seconds = in.number(1, 3).value_or(0) * 3600;
  if (in.skip(':')) seconds += in.number(2, 2).value_or(0) * 60;
  return sign * seconds;
}

std::string_view take(std::string_view& text, size_t size) {
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(taken.size());
  return taken;
}

std::string_view take_name(std::string_view& text) {
  return take(text, text.starts_with('<') ? text.find('>') + 1 : text.find_first_of("+-0123456789"));
}

// It counts westwards.
std::string_view take_offset(std::string_view& text) { return take(text, text.find_first_not_of("+-0123456789:")); }

ZoneRule::Change parse_change(std::string_view text) {
  TimeScanner in(text);
  const auto after = [&](char mark) { return in.skip(mark) ? in.number(1, 2).value_or(1) : 1; };
  const size_t slash = text.find('/');
  return {after('M'), after('.'), after('.'),
          slash == std::string_view::npos ? 7200 : parse_seconds(text.substr(slash + 1))};
}

int64_t local_seconds(const ZoneRule::Change& change, int year) {
  const int32_t first = format::days_since_1970(year, change.month, 1);
  int days = (change.weekday - format::weekday_of(first) + 7) % 7 + (change.week - 1) * 7;
  if (days >= format::days_in_month(year, change.month)) days -= 7;
  return int64_t{first + days} * 86'400 + change.seconds;
}

}  // namespace

std::optional<ZoneRule> ZoneRule::parse(std::string_view text) {
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() != 3 || !parts[1].starts_with('M') || !parts[2].starts_with('M')) return std::nullopt;
  std::string_view names = text.substr(0, parts[0].size());
  const std::string_view standard_name = take_name(names);
  const int standard = -parse_seconds(take_offset(names));
  const std::string_view summer_name = take_name(names);
  const std::string_view summer = take_offset(names);
  return ZoneRule{standard,
                  summer.empty() ? standard + 3600 : -parse_seconds(summer),
                  parse_change(parts[1]),
                  parse_change(parts[2]),
                  standard_name,
                  summer_name};
}

int ZoneRule::offset_at(int64_t utc_seconds) const {
  // The mean year errs only around New Year, when no clocks change.
  constexpr int64_t kMeanYear = 31'556'952;
  const int year = static_cast<int>(1970 + utc_seconds / kMeanYear);
  const int64_t starts = local_seconds(to_summer, year) - standard_offset;
  const int64_t ends = local_seconds(to_standard, year) - summer_offset;
  const bool is_summer =
      starts < ends ? utc_seconds >= starts && utc_seconds < ends : utc_seconds >= starts || utc_seconds < ends;
  return is_summer ? summer_offset : standard_offset;
}

}  // namespace filedge::rows
