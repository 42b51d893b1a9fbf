// Whether a column's times are dates or timestamps, and in which order they have day and month.
#pragma once

#include <string>
#include <string_view>

#include "format/cell.h"
#include "format/infer/guess.h"

namespace filedge::infer {

class TimeProfile {
 public:
  // Returns false, and adds nothing, if the text is no date or time that needs no date_format.
  bool add_written(std::string_view text);
  void add_stored(const format::Cell& cell);

  Guess guess() const;

 private:
  bool has_clock_ = false;
  bool has_local_clock_ = false;
  bool fits_day_first_ = true;
  bool fits_month_first_ = true;
  std::string open_example_;  // such as 01/02/2024
  std::string pattern_;       // of that example, with the day first
  bool all_fit_pattern_ = true;
};

}  // namespace filedge::infer
