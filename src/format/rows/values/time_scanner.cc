#include "format/rows/values/time_scanner.h"

#include <algorithm>

namespace filedge::rows {
namespace {

constexpr std::string_view kMonths[] = {"january", "february", "march",     "april",   "may",      "june",
                                        "july",    "august",   "september", "october", "november", "december"};
constexpr std::string_view kWeekdays[] = {"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"};

char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

size_t TimeScanner::digits_ahead() const {
  return std::ranges::find_if(rest_, [](char c) { return c < '0' || c > '9'; }) - rest_.begin();
}

size_t TimeScanner::letters_ahead() const {
  return std::ranges::find_if(rest_, [](char c) { return to_lower(c) < 'a' || to_lower(c) > 'z'; }) - rest_.begin();
}

bool TimeScanner::skip(char c) {
  if (rest_.empty() || to_lower(rest_[0]) != to_lower(c)) return false;
  rest_.remove_prefix(1);
  return true;
}

bool TimeScanner::skip_word(std::string_view lower_case) {
  if (!std::ranges::equal(rest_.substr(0, lower_case.size()), lower_case, {}, to_lower)) return false;
  rest_.remove_prefix(lower_case.size());
  return true;
}

char TimeScanner::skip_one_of(std::string_view characters) {
  for (const char c : characters) {
    if (skip(c)) return c;
  }
  return 0;
}

bool TimeScanner::skip_spaces() {
  const size_t before = rest_.size();
  while (skip(' ') || skip_word("\u00A0") || skip_word("\u202F")) continue;
  return rest_.size() < before;
}

std::optional<int> TimeScanner::number(size_t fewest_digits, size_t most_digits) {
  const size_t count = std::min(digits_ahead(), most_digits);
  if (count < fewest_digits) return std::nullopt;
  int value = 0;
  for (const char c : rest_.substr(0, count)) value = value * 10 + (c - '0');
  rest_.remove_prefix(count);
  return value;
}

std::optional<int> TimeScanner::fraction() {
  const size_t count = digits_ahead();
  if (count == 0) return std::nullopt;
  int micros = 0;
  for (size_t i = 0; i < 6; ++i) micros = micros * 10 + (i < count ? rest_[i] - '0' : 0);
  rest_.remove_prefix(count);
  return micros;
}

std::optional<int> TimeScanner::month_name() {
  for (int i = 0; i < 12; ++i) {
    if (skip_word(kMonths[i]) || (i == 8 && skip_word("sept")) || skip_word(kMonths[i].substr(0, 3))) return i + 1;
  }
  return std::nullopt;
}

std::optional<int> TimeScanner::weekday_name() {
  for (int i = 0; i < 7; ++i) {
    if (skip_word(kWeekdays[i]) || skip_word(kWeekdays[i].substr(0, 3))) return i;
  }
  return std::nullopt;
}

std::optional<bool> TimeScanner::meridiem() {
  if (skip_word("am") || skip_word("a.m.")) return false;
  if (skip_word("pm") || skip_word("p.m.")) return true;
  return std::nullopt;
}

std::optional<int> TimeScanner::offset() {
  if (skip('z')) return 0;
  const bool named = skip_word("utc") || skip_word("gmt");
  TimeScanner ahead = *this;
  const char sign = ahead.skip_one_of("+-");
  if (sign == 0) return named ? std::optional(0) : std::nullopt;

  const size_t digits = ahead.digits_ahead();
  const auto hours = digits == 1 || digits == 2 || digits == 4 ? ahead.number(1, 2) : std::nullopt;
  const auto minutes = digits == 4 || ahead.skip(':') ? ahead.number(2, 2) : 0;
  const auto seconds = ahead.skip(':') ? ahead.number(2, 2) : 0;
  if (!hours || !minutes || !seconds || *hours > 23 || *minutes > 59 || *seconds > 59) return std::nullopt;
  *this = ahead;
  return (sign == '+' ? 1 : -1) * (*hours * 3600 + *minutes * 60 + *seconds);
}

std::string_view TimeScanner::enclosed(char open, char close) {
  const size_t end = rest_.starts_with(open) ? rest_.find(close) : std::string_view::npos;
  if (end == std::string_view::npos || end == 1) return {};
  const std::string_view inside = rest_.substr(1, end - 1);
  rest_.remove_prefix(end + 1);
  return inside;
}

std::string_view TimeScanner::zone_name() {
  if (const std::string_view name = enclosed('[', ']'); !name.empty())
    return name.substr(name.starts_with('!') ? 1 : 0);
  size_t size = letters_ahead();
  if (size < 2) return {};
  if (rest_.substr(size).starts_with('/')) size = std::min(rest_.find_first_of(" ,)]"), rest_.size());
  const std::string_view name = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return name;
}

void TimeScanner::skip_zone_remarks() {
  TimeScanner ahead = *this;
  ahead.skip_spaces();
  while (!ahead.enclosed('[', ']').empty() || !ahead.enclosed('(', ')').empty()) *this = ahead;
  // Not any word: BC would change the year.
  const std::string_view name = ahead.zone_name();
  if ((name.size() >= 3 && name.ends_with('T')) || name == "UTC" || name == "MSK" ||
      name.find('/') != std::string_view::npos)
    *this = ahead;
}

std::optional<int> hour_of_day(int hour, bool is_pm) {
  if (hour < 1 || hour > 12) return std::nullopt;
  return hour % 12 + (is_pm ? 12 : 0);
}

}  // namespace filedge::rows
