// The pieces that dates and times are written with.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace filedge::rows {

// Each call passes what it recognises, or nothing. Letters match in any case.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  size_t digits_ahead() const;
  size_t letters_ahead() const;
  bool skip(char c);
  bool skip_word(std::string_view lower_case);
  // Returns the one it passed, or 0.
  char skip_one_of(std::string_view characters);
  bool skip_spaces();

  std::optional<int> number(size_t fewest_digits, size_t most_digits);
  // Digits after a point, as microseconds; further ones are dropped.
  std::optional<int> fraction();
  // English, in full or short. January is 1, Sunday 0.
  std::optional<int> month_name();
  std::optional<int> weekday_name();
  // True for PM.
  std::optional<bool> meridiem();
  // Z, UTC, GMT, ±HH[[:]MM], in seconds east.
  std::optional<int> offset();
  // Something that could name a zone, such as CEST or Europe/Vienna, perhaps in square brackets; or nothing.
  std::string_view zone_name();
  // What may follow an offset, and changes nothing: [Europe/Vienna], (Central European Time), CET.
  void skip_zone_remarks();

 private:
  std::string_view enclosed(char open, char close);

  std::string_view rest_;
};

// The hour of the day for one on a clock of twelve, or nothing if it is not from 1 to 12.
std::optional<int> hour_of_day(int hour, bool is_pm);

}  // namespace filedge::rows
