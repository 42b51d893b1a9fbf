#include "format/infer/time_profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/rows/values/time_text.h"

namespace filedge::infer {
namespace {

// The date_format of a time such as 25/01/2024 9:30 PM, if its first number is the day.
std::string day_first_pattern(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  const std::string lower = ascii_lower(text);
  const size_t meridiem = std::min(lower.find("am"), lower.find("pm"));
  const std::string_view numbers = meridiem == std::string::npos ? "dmYHMSf" : "dmYIMSf";
  constexpr size_t kNumbersToHour = 4;

  std::string pattern;
  for (size_t at = 0, count = 0; at < text.size();) {
    const char c = lower[at];
    const bool is_letter = c >= 'a' && c <= 'z';
    if (kDigits.find(c) != std::string_view::npos && count < numbers.size()) {
      pattern += {'%', numbers[count++]};
      at = text.find_first_not_of(kDigits, at);
    } else if (at == meridiem) {
      pattern += "%p";
      at += 2;
    } else if (is_letter && count == 0) {
      pattern += "%a";
      at = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at);
    } else if (count >= kNumbersToHour && (is_letter || c == '+' || c == '-')) {
      return pattern + (is_letter ? "%Z" : "%z");
    } else {
      pattern += text[at++];
    }
  }
  return pattern;
}

std::string month_first(std::string pattern) {
  std::swap(pattern[pattern.find("%d") + 1], pattern[pattern.find("%m") + 1]);
  return pattern;
}

}  // namespace

bool TimeProfile::add_written(std::string_view text) {
  // Bare digits may be a date, but are more often an identifier.
  if (text.find_first_not_of("0123456789") == std::string_view::npos) return false;
  const auto time = rows::parse_time(text);
  // An abbreviation such as CST stands for several zones.
  if (!time || (!time->zone_name.empty() && time->zone_name.find('/') == std::string_view::npos)) return false;
  const bool fits_as_written = time->days().has_value();
  const bool fits_swapped = time->order_is_open && time->month_first().days();
  if (!fits_as_written && !fits_swapped) return false;

  const bool has_clock = time->micros_of_day != 0 || text.find(':') != std::string_view::npos;
  has_clock_ |= has_clock;
  has_local_clock_ |= has_clock && !time->offset_seconds && time->zone_name.empty();
  if (time->order_is_open) {
    fits_day_first_ &= fits_as_written;
    fits_month_first_ &= fits_swapped;
    if (open_example_.empty()) {
      open_example_ = text;
      pattern_ = day_first_pattern(text);
      all_fit_pattern_ &= !rows::find_pattern_problem(pattern_);
    }
  }
  all_fit_pattern_ = all_fit_pattern_ && time->order_is_open && rows::parse_time(text, pattern_);
  return true;
}

void TimeProfile::add_stored(const format::Cell& cell) {
  has_clock_ |= cell.kind != format::CellKind::kDate;
  has_local_clock_ |= cell.kind == format::CellKind::kLocalTimestamp;
}

Guess TimeProfile::guess() const {
  if (!fits_day_first_ && !fits_month_first_) {
    return kept_as_text(Confidence::kAmbiguous, "some dates have the day first, and some the month");
  }
  if (fits_day_first_ && fits_month_first_ && !open_example_.empty()) {
    return kept_as_text(Confidence::kAmbiguous,
                        fmt::format("{} may have the day or the month first; declare type: {} and date_format",
                                    quote(open_example_), has_clock_ ? "timestamp" : "date"));
  }
  Guess guess = typed_as({has_clock_ ? pipeline::TypeId::kTimestamp : pipeline::TypeId::kDate},
                         has_local_clock_ ? "has no offset, so it is read as UTC unless timezone: is set" : "");
  if (open_example_.empty()) return guess;
  // The next File may have no value that settles the order.
  if (all_fit_pattern_) {
    guess.column.date_format = fits_day_first_ ? pattern_ : month_first(pattern_);
  } else {
    guess.note = {Confidence::kLow, "no one date_format fits all values, so the Files must settle day and month"};
  }
  return guess;
}

}  // namespace filedge::infer
