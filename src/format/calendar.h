// The Gregorian calendar, for years 1 to 9999.
#pragma once

#include <cstdint>

#include "base/time.h"

namespace filedge::format {

constexpr bool is_leap_year(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

constexpr int days_in_month(int year, int month) {
  if (month == 2) return is_leap_year(year) ? 29 : 28;
  return 30 + (month + month / 8) % 2;
}

constexpr bool is_calendar_day(int year, int month, int day) {
  return year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= days_in_month(year, month);
}

constexpr int32_t days_since_1970(int year, int month, int day) {
  // Years that start in March have the leap day last.
  const unsigned years = year - (month <= 2 ? 1 : 0);
  const unsigned months = month <= 2 ? month + 9 : month - 3;
  const unsigned days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day;
  return static_cast<int32_t>(days) - 719'469;
}

// Sunday is 0.
constexpr int weekday_of(int32_t days) { return (days % 7 + 11) % 7; }

constexpr bool is_day_in_range(int64_t days) {
  return days >= days_since_1970(1, 1, 1) && days <= days_since_1970(9999, 12, 31);
}

constexpr bool is_instant_in_range(int64_t micros) {
  return micros >= days_since_1970(1, 1, 1) * kMicrosPerDay && micros < days_since_1970(10'000, 1, 1) * kMicrosPerDay;
}

}  // namespace filedge::format
