#include "format/rows/values/time_text.h"

#include <utility>

#include "format/calendar.h"
#include "format/rows/values/time_scanner.h"

namespace filedge::rows {
namespace {

class TimeParser {
 public:
  explicit TimeParser(std::string_view text) : in_(text) {}

  std::optional<WrittenTime> parse() {
    time_.weekday = in_.weekday_name();
    if (time_.weekday) skip_separators(",.");
    const size_t digits = in_.digits_ahead();
    bool ok = false;
    if (digits == 0) {
      ok = month_name_first();
    } else if (digits <= 2) {
      ok = year_last();
    } else if (digits == 4) {
      ok = year_first();
    } else if (digits == 8 || digits == 14) {
      ok = set(time_.year, in_.number(4, 4)) && set(time_.month, in_.number(2, 2)) && set(time_.day, in_.number(2, 2));
      ok = ok && (digits == 8 || (clock(true) && zone()));
    }
    if (ok && !has_clock_ && !in_.at_end()) ok = rest_after_date();
    return ok && in_.at_end() ? std::optional(time_) : std::nullopt;
  }

 private:
  static bool set(int& field, std::optional<int> value) {
    field = value.value_or(0);
    return value.has_value();
  }

  bool year() { return in_.digits_ahead() == 4 && set(time_.year, in_.number(4, 4)); }

  void skip_separators(std::string_view marks) {
    in_.skip_spaces();
    while (in_.skip_one_of(marks) != 0) in_.skip_spaces();
  }

  void skip_ordinal_suffix() {
    for (const std::string_view suffix : {"st", "nd", "rd", "th"}) {
      if (in_.skip_word(suffix)) return;
    }
  }

  // One of - / . or a space; 0 if there is none. A space may follow a point, as in "5. 1. 2024".
  char date_separator() {
    const char mark = in_.skip_one_of("-/. ");
    if (mark == '.') in_.skip_spaces();
    return mark;
  }

  // 2024-01-05, 2024/1/5, 2024-Jan-05, 2024年1月5日
  bool year_first() {
    year();
    if (in_.skip_word("年")) {
      return set(time_.month, in_.number(1, 2)) && in_.skip_word("月") && set(time_.day, in_.number(1, 2)) &&
             in_.skip_word("日");
    }
    const char mark = date_separator();
    return mark != 0 && set(time_.month, in_.digits_ahead() > 0 ? in_.number(1, 2) : in_.month_name()) &&
           date_separator() == mark && in_.digits_ahead() <= 2 && set(time_.day, in_.number(1, 2));
  }

  // 05/01/2024, 5 January 2024, 5th of Jan, 2024, 05JAN2024
  bool year_last() {
    set(time_.day, in_.number(1, 2));
    const TimeScanner after_day = in_;
    skip_ordinal_suffix();
    skip_separators("-/.");
    in_.skip_word("of ");
    if (set(time_.month, in_.month_name())) {
      skip_separators("-/.,");
      return year();
    }
    in_ = after_day;
    time_.order_is_open = true;
    const char mark = date_separator();
    return mark != 0 && set(time_.month, in_.number(1, 2)) && date_separator() == mark && year();
  }

  // January 5, 2024, Jan-05-2024, Jan  5 10:00:00 2024
  bool month_name_first() {
    if (!set(time_.month, in_.month_name())) return false;
    skip_separators("-/.");
    if (in_.digits_ahead() > 2 || !set(time_.day, in_.number(1, 2))) return false;
    skip_ordinal_suffix();
    skip_separators("-/.,");
    if (year()) return true;
    if (!clock(false) || !zone()) return false;
    in_.skip_spaces();
    return year();
  }

  bool rest_after_date() {
    if (in_.skip('T')) return clock(in_.digits_ahead() > 2) && zone();
    in_.skip_one_of(",:_");
    in_.skip_spaces();
    in_.skip_word("at ");
    return clock(false) && zone();
  }

  // 9:05, 09:05:30.25, 9:05 PM, 9 PM, or, when compact, 0905[30]
  bool clock(bool compact) {
    has_clock_ = true;
    int hour = 0, minute = 0, second = 0, micros = 0;
    const auto has_more = [&] { return compact ? in_.digits_ahead() > 0 : in_.skip(':'); };
    if (!set(hour, in_.number(1, 2))) return false;
    const bool has_minute = has_more();
    if (has_minute && !set(minute, in_.number(2, 2))) return false;
    if (has_minute && has_more()) {
      if (!set(second, in_.number(2, 2))) return false;
      if (in_.skip_one_of(".,") != 0 && !set(micros, in_.fraction())) return false;
    }
    in_.skip_spaces();
    const auto is_pm = in_.letters_ahead() > 2 ? std::nullopt : in_.meridiem();  // not America/Lima
    if (is_pm ? !set(hour, hour_of_day(hour, *is_pm)) : !has_minute) return false;
    time_.micros_of_day = (hour * 3600 + minute * 60 + second) * kMicrosPerSecond + micros;
    return minute <= 59 && second <= 59 && time_.micros_of_day <= kMicrosPerDay;
  }

  bool zone() {
    in_.skip_spaces();
    time_.offset_seconds = in_.offset();
    if (time_.offset_seconds) {
      in_.skip_zone_remarks();
    } else {
      time_.zone_name = in_.zone_name();
    }
    return true;
  }

  TimeScanner in_;
  WrittenTime time_;
  bool has_clock_ = false;
};

}  // namespace

WrittenTime WrittenTime::month_first() const {
  WrittenTime swapped = *this;
  std::swap(swapped.day, swapped.month);
  return swapped;
}

std::optional<int32_t> WrittenTime::days() const {
  if (!format::is_calendar_day(year, month, day)) return std::nullopt;
  const int32_t count = format::days_since_1970(year, month, day);
  return !weekday || *weekday == format::weekday_of(count) ? std::optional(count) : std::nullopt;
}

std::optional<WrittenTime> parse_time(std::string_view text) { return TimeParser(text).parse(); }

}  // namespace filedge::rows
