// Dates and times as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace filedge::rows {

struct WrittenTime {
  int year = 0;
  int month = 1;
  int day = 1;
  int64_t micros_of_day = 0;
  std::optional<int> offset_seconds;
  std::string_view zone_name;  // within the text, and only without an offset: PST, Europe/Vienna, or no zone's at all
  std::optional<int> weekday;
  // Written like 01/02/2024, with the first number put in `day`. It may as well be the month.
  bool order_is_open = false;

  WrittenTime month_first() const;
  // Days since 1970, if the calendar has this day, and on this weekday.
  std::optional<int32_t> days() const;
};

// Any form that needs no date_format. The text must be trimmed.
std::optional<WrittenTime> parse_time(std::string_view text);

// By a strftime pattern that has passed find_pattern_problem.
std::optional<WrittenTime> parse_time(std::string_view text, std::string_view pattern);
std::optional<std::string> find_pattern_problem(std::string_view pattern);

}  // namespace filedge::rows
