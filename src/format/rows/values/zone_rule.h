// Daylight saving for years to come, as the last line of a TZif file gives it: CET-1CEST,M3.5.0,M10.5.0/3.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace filedge::rows {

struct ZoneRule {
  // Nothing for a zone without daylight saving.
  static std::optional<ZoneRule> parse(std::string_view text);

  int offset_at(int64_t utc_seconds) const;

  struct Change {
    int month = 1;
    int week = 1;  // 5 is the last
    int weekday = 0;
    int seconds = 0;  // after midnight, by the clock before the change
  };

  int standard_offset = 0;
  int summer_offset = 0;
  Change to_summer;
  Change to_standard;
  std::string_view standard_name;  // both within the text
  std::string_view summer_name;
};

}  // namespace filedge::rows
