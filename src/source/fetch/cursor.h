// The order of a cursor's values.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace filedge::fetch {

enum class CursorType { kNumberOrTime, kNumber, kTime, kText, kNatural };

class CursorValue {
 public:
  // Throws ConfigError if `text` is not of the type.
  CursorValue(std::string text, CursorType type);

  // As the API spelled it.
  const std::string& text() const { return text_; }

  // Numbers compare exactly at any length, and times as instants. Throws ConfigError for a number and a time.
  std::strong_ordering operator<=>(const CursorValue& other) const;
  bool operator==(const CursorValue& other) const { return std::is_eq(*this <=> other); }

  // In microseconds, for an ISO 8601 time, and for a number that can be a Unix time of this century, up to a year from
  // now, in seconds or in thousandths, millionths or billionths of one.
  std::optional<int64_t> instant() const;
  // A value at least so much earlier, spelled the same way. A number that is no instant counts seconds, and stops at 0.
  // Text stays as it is.
  CursorValue earlier_by(int64_t seconds) const;

 private:
  std::optional<int64_t> whole_number() const;
  std::optional<int64_t> ticks_per_second() const;
  bool read_number();
  bool read_time();

  std::string text_;
  CursorType type_;
  // Times and numbers are in the order of `magnitude_`, then of `digits_`; negative numbers in its reverse.
  bool negative_ = false;
  int64_t magnitude_ = 0;
  std::string digits_;
};

}  // namespace filedge::fetch
