#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "format/calendar.h"
#include "format/rows/values/time_scanner.h"
#include "format/rows/values/time_text.h"

namespace filedge::rows {
namespace {

constexpr std::string_view kDirectives = "YymdejbBhaAHkIlMSfpPzZ%";

// The directives that stand for several others.
std::string_view expansion_of(char directive) {
  switch (directive) {
    case 'F': return "%Y-%m-%d";
    case 'D': return "%m/%d/%y";
    case 'T': return "%H:%M:%S";
    case 'R': return "%H:%M";
    case 'r': return "%I:%M:%S %p";
    default: return {};
  }
}

// Calls `literal` and `directive` in turn, until one returns false. A % at the very end is the directive 0.
template <typename Literal, typename Directive>
bool walk_pattern(std::string_view pattern, const Literal& literal, const Directive& directive) {
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      if (!literal(pattern[i])) return false;
      continue;
    }
    // Flags such as those of %-d and %:z only matter for writing.
    ++i;
    if (i < pattern.size() && std::string_view("-_#:").find(pattern[i]) != std::string_view::npos) ++i;
    const char letter = i < pattern.size() ? pattern[i] : '\0';
    const std::string_view expansion = expansion_of(letter);
    if (!(expansion.empty() ? directive(letter) : walk_pattern(expansion, literal, directive))) return false;
  }
  return true;
}

class PatternParser {
 public:
  explicit PatternParser(std::string_view text) : in_(text) {}

  std::optional<WrittenTime> parse(std::string_view pattern) {
    const auto literal = [&](char c) {
      const bool after_space = std::exchange(after_space_, c == ' ');
      after_number_ = false;
      return c == ' ' ? in_.skip_spaces() || after_space : in_.skip(c);
    };
    if (!walk_pattern(pattern, literal, [&](char c) { return directive(c); })) return std::nullopt;
    if (time_.offset_seconds) {
      in_.skip_zone_remarks();
      time_.zone_name = {};
    }
    if (!in_.at_end()) return std::nullopt;
    if (is_pm_ && !set(hour_, hour_of_day(hour_, *is_pm_))) return std::nullopt;
    time_.micros_of_day = (hour_ * 3600 + minute_ * 60 + second_) * kMicrosPerSecond + micros_;
    if (minute_ > 59 || second_ > 59 || time_.micros_of_day > kMicrosPerDay) return std::nullopt;
    if (day_of_year_) {
      for (time_.month = 1, time_.day = *day_of_year_;
           time_.month < 12 && time_.day > format::days_in_month(time_.year, time_.month); ++time_.month) {
        time_.day -= format::days_in_month(time_.year, time_.month);
      }
    }
    return time_;
  }

 private:
  static bool set(int& field, std::optional<int> value) {
    field = value.value_or(0);
    return value.has_value();
  }

  // Where numbers touch, each needs all its digits: 2024111 could be in January or in November.
  bool number(int& field, size_t fewest, size_t most) {
    return set(field, in_.number(std::exchange(after_number_, true) ? most : fewest, most));
  }

  bool directive(char letter) {
    after_space_ = false;
    if (letter == 'e' || letter == 'k' || letter == 'l') in_.skip_spaces();
    switch (letter) {
      case 'Y': return number(time_.year, 4, 4);
      case 'y': return number(time_.year, 2, 2) && set(time_.year, time_.year + (time_.year < 69 ? 2000 : 1900));
      case 'm': return number(time_.month, 1, 2);
      case 'd':
      case 'e': return number(time_.day, 1, 2);
      case 'j': return number(day_of_year_.emplace(), 1, 3);
      case 'H':
      case 'k':
      case 'I':
      case 'l': return number(hour_, 1, 2);
      case 'M': return number(minute_, 1, 2);
      case 'S': return number(second_, 1, 2);
      default: after_number_ = false; return word(letter);
    }
  }

  bool word(char letter) {
    switch (letter) {
      case 'f': return set(micros_, in_.fraction());
      case 'b':
      case 'B':
      case 'h': return set(time_.month, in_.month_name());
      case 'a':
      case 'A': return (time_.weekday = in_.weekday_name()).has_value();
      case 'p':
      case 'P': return (is_pm_ = in_.meridiem()).has_value();
      case 'z': return (time_.offset_seconds = in_.offset()).has_value();
      case 'Z': return zone();
      default: return in_.skip('%');
    }
  }

  bool zone() {
    const auto offset = in_.offset();
    if (!time_.offset_seconds) time_.offset_seconds = offset;
    return offset || !(time_.zone_name = in_.zone_name()).empty();
  }

  TimeScanner in_;
  WrittenTime time_;
  int hour_ = 0, minute_ = 0, second_ = 0, micros_ = 0;
  std::optional<int> day_of_year_;
  std::optional<bool> is_pm_;
  bool after_number_ = false;
  bool after_space_ = false;
};

}  // namespace

std::optional<WrittenTime> parse_time(std::string_view text, std::string_view pattern) {
  return PatternParser(text).parse(trim(pattern));
}

std::optional<std::string> find_pattern_problem(std::string_view pattern) {
  std::string letters;
  const auto collect = [&](char letter) {
    letters += letter;
    return kDirectives.find(letter) != std::string_view::npos;
  };
  if (!walk_pattern(pattern, [](char) { return true; }, collect)) {
    return fmt::format("it has {}, which is not one of %Y %y %m %b %B %d %e %j %a %A %H %I %p %M %S %f %z %Z %F %T",
                       quote(letters.back() == '\0' ? "%" : std::string{'%', letters.back()}));
  }
  const auto has = [&](const char* any) { return letters.find_first_of(any) != std::string::npos; };
  if (!has("Yy")) return "it has no year (%Y or %y)";
  if (has("M") && !has("HkIl")) return "it has minutes (%M) but no hour; the month is %m";
  if (has("de") && !has("mbBh")) return "it has a day but no month (%m, %b or %B)";
  if (has("Il") != has("pP")) return "the hour from 1 to 12 (%I) and AM or PM (%p) go together";
  for (const char* same : {"Yy", "mbBhj", "dej", "HkIl", "M", "S"}) {
    if (letters.find_first_of(same) != letters.find_last_of(same)) {
      return fmt::format("it gives %{} twice", letters[letters.find_first_of(same)]);
    }
  }
  return std::nullopt;
}

}  // namespace filedge::rows
