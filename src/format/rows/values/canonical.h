// The spellings that nearly every cell has. Each parser returns false for any other, which then takes the slow path.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "format/calendar.h"
#include "format/rows/batch.h"

namespace filedge::rows::canonical {

inline unsigned digit_of(char c) { return static_cast<unsigned char>(c) - unsigned{'0'}; }

// [-]digits[MARK digits], of no more than 18 digits.
struct Number {
  int64_t digits = 0;
  int fraction_digits = 0;
  bool negative = false;
};

inline bool parse_number(std::string_view text, char mark, Number& number) {
  if (text.empty()) return false;
  number.negative = text[0] == '-';
  text.remove_prefix(number.negative ? 1 : 0);
  if (text.empty() || text.size() > 18) return false;
  int64_t digits = 0;
  size_t mark_at = text.size();
  for (size_t i = 0; i < text.size(); ++i) {
    if (const unsigned digit = digit_of(text[i]); digit <= 9) {
      digits = digits * 10 + digit;
    } else if (text[i] == mark && mark_at == text.size() && i + 1 < text.size()) {
      mark_at = i;
    } else {
      return false;
    }
  }
  number.digits = digits;
  number.fraction_digits = mark_at == text.size() ? 0 : static_cast<int>(text.size() - mark_at - 1);
  return true;
}

inline bool has_leading_zero(std::string_view number) {
  const size_t first = number.starts_with('-') ? 1 : 0;
  return number.size() > first + 1 && number[first] == '0' && digit_of(number[first + 1]) <= 9;
}

inline constexpr struct PowersOfTen {
  constexpr PowersOfTen() {
    exact[0] = 1;
    for (int i = 1; i <= 38; ++i) exact[i] = exact[i - 1] * 10;
    for (int i = 0; i <= 18; ++i) real[i] = static_cast<double>(exact[i]);
  }
  Int128 exact[39]{};
  double real[19]{};
} kPowersOfTen;

// Both operands are exact, so their quotient is correctly rounded.
inline bool to_double(const Number& number, double& value) {
  if (number.digits > int64_t{1} << 53) return false;
  const double magnitude = static_cast<double>(number.digits) / kPowersOfTen.real[number.fraction_digits];
  value = number.negative ? -magnitude : magnitude;
  return true;
}

inline bool to_decimal(const Number& number, const pipeline::ColumnType& type, Int128& value) {
  const int shift = type.scale - number.fraction_digits;
  if (shift < 0 || number.digits >= kPowersOfTen.exact[type.precision - shift]) return false;
  value = (number.negative ? -number.digits : number.digits) * kPowersOfTen.exact[shift];
  return true;
}

inline bool parse_boolean(std::string_view text, bool& value) {
  if (text.size() == 1) {
    value = text[0] == '1';
    return value || text[0] == '0';
  }
  if (text.size() != 4 && text.size() != 5) return false;
  constexpr uint32_t kLowerCase = 0x20202020;
  uint32_t word = 0;
  uint32_t wanted = 0;
  value = text.size() == 4;
  std::memcpy(&word, text.data(), 4);
  std::memcpy(&wanted, value ? "true" : "fals", 4);
  return (word | kLowerCase) == wanted && (text.back() | 0x20) == 'e';
}

// Eight bytes such as "12:34:56", as three numbers.
inline bool parse_three_pairs(const char* text, char separator, int& first, int& second, int& third) {
  uint64_t word = 0;
  std::memcpy(&word, text, 8);
  constexpr uint64_t kSeparators = 0x0000'0100'0001'0000;
  word ^= 0x3030'0030'3000'3030 + kSeparators * separator;
  if (((word | (word + 0x7676'7F76'767F'7676)) & 0x8080'8080'8080'8080) != 0) return false;
  word = word * 10 + (word >> 8);
  first = static_cast<uint8_t>(word);
  second = static_cast<uint8_t>(word >> 24);
  third = static_cast<uint8_t>(word >> 48);
  return true;
}

inline bool parse_pair(const char* text, int& value) {
  value = static_cast<int>(digit_of(text[0]) * 10 + digit_of(text[1]));
  return digit_of(text[0]) <= 9 && digit_of(text[1]) <= 9;
}

// The first ten bytes of `text`, which must have them, as YYYY-MM-DD.
[[gnu::always_inline]] inline bool parse_day(const char* text, int32_t& days) {
  int century = 0, year = 0, month = 0, day = 0;
  if (!parse_pair(text, century) || !parse_three_pairs(text + 2, '-', year, month, day)) return false;
  year += century * 100;
  if (!format::is_calendar_day(year, month, day)) return false;
  days = format::days_since_1970(year, month, day);
  return true;
}

// YYYY-MM-DD[T ]HH:MM:SS[.f…][Z|±HH:MM]. Without an offset, `micros` is on the wall clock.
inline bool parse_timestamp(std::string_view text, int64_t& micros, bool& has_offset) {
  int32_t days = 0;
  int hour = 0, minute = 0, second = 0;
  if (text.size() < 19 || (text[10] != 'T' && text[10] != ' ') || !parse_day(&text.front(), days)) return false;
  if (!parse_three_pairs(text.data() + 11, ':', hour, minute, second)) return false;
  if (hour > 23 || minute > 59 || second > 59) return false;
  micros = days * kMicrosPerDay + (hour * 3600 + minute * 60 + second) * kMicrosPerSecond;

  size_t at = 19;
  if (text.size() > 20 && text[at] == '.' && digit_of(text[20]) <= 9) {
    int64_t fraction = 0;
    for (++at; at < text.size() && digit_of(text[at]) <= 9; ++at) {
      if (at < 26) fraction = fraction * 10 + digit_of(text[at]);
    }
    micros += at < 26 ? fraction * static_cast<int64_t>(kPowersOfTen.exact[26 - at]) : fraction;
  }
  has_offset = at < text.size();
  if (!has_offset || (text[at] == 'Z' && at + 1 == text.size())) return true;

  if (at + 6 != text.size() || (text[at] != '+' && text[at] != '-') || text[at + 3] != ':') return false;
  if (!parse_pair(&text[at + 1], hour) || !parse_pair(&text[at + 4], minute) || hour > 23 || minute > 59) return false;
  micros += (text[at] == '+' ? -1 : 1) * (hour * 3600 + minute * 60) * kMicrosPerSecond;
  return format::is_instant_in_range(micros);
}

}  // namespace filedge::rows::canonical
