// The narrowest type that holds every number of a column without changing one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/cell.h"
#include "format/infer/guess.h"

namespace filedge::infer {

class NumberProfile {
 public:
  // Returns false, and adds nothing, if the text is no number under either decimal mark.
  bool add_written(std::string_view text);
  void add_stored(const format::Cell& cell);

  // Whether they are digits and nothing else.
  bool are_whole() const;
  Guess guess(const std::string& name, bool suggests_decimal_comma, pipeline::Percent percent) const;

 private:
  // Of the numbers as read with one decimal mark.
  struct Digits {
    void add(std::string_view plain);

    bool fits_all = true;
    bool fits_integer = true;
    bool has_exponent = false;
    int most_before = 0;
    int most_after = 0;
    int fewest_after = 1'000;
    int most_significant = 0;
  };

  bool add_bare(std::string_view text);
  // Nothing if the signs around the numbers leave no doubt that they are numbers, and which.
  std::optional<Guess> doubt_signs(const std::string& name, pipeline::Percent percent) const;
  Guess guess_type(const Digits& digits, const std::string& name) const;

  Digits with_point_;
  Digits with_comma_;
  std::string code_example_;      // such as 02134 or +4930123
  std::string two_ways_example_;  // such as 1,250
  std::string odd_example_;       // such as (5), 5- or CAD5, which may as well be a footnote, a grade or a code
  std::string percent_example_;
  std::string currency_;
  bool has_two_currencies_ = false;
  bool has_other_than_percent_ = false;
  bool has_written_comma_ = false;
  bool has_written_point_ = false;
  bool has_written_ = false;
  bool has_floats_ = false;
  bool has_decimals_ = false;
  std::string plain_;
  std::string scratch_;
};

}  // namespace filedge::infer
