// What the values of one column have in common. Its size does not grow with their number.
#pragma once

#include <array>
#include <set>
#include <string>

#include "format/infer/number_profile.h"
#include "format/infer/time_profile.h"

namespace filedge::infer {

class ColumnProfile {
 public:
  struct Options {
    // The format has numbers and booleans of its own, so text that looks like one is meant as text.
    bool text_is_string = false;
    // The format declares each column's type, so a later File's values are of the same kind.
    bool has_schema = false;
    bool suggests_decimal_comma = false;
    pipeline::Percent percent = pipeline::Percent::kRefuse;
    bool binary_as_base64 = false;
  };

  explicit ColumnProfile(Options options) : options_(options) {}

  void add(const format::Cell& cell);

  bool is_empty() const { return values() == 0 && markers_.empty() && errors_.empty(); }

  // Sets the column's type, `required`, and how its values are read.
  Guess guess(const std::string& name) const;

 private:
  enum Kind { kNumber, kTime, kBoolean, kJson, kText, kKinds };

  Kind classify(const format::Cell& cell);
  Kind classify_text(std::string_view text);
  int64_t values() const;
  Guess guess_type(const std::string& name) const;
  Guess guess_mixed(Kind usual) const;

  Options options_;
  std::array<int64_t, kKinds> counts_{};
  std::array<std::string, kKinds> examples_;
  bool has_nulls_ = false;
  bool has_bytes_ = false;         // that are not text
  std::set<std::string> markers_;  // words such as NA
  std::set<std::string> errors_;   // a sheet's, such as #DIV/0!
  std::set<std::string> boolean_words_;
  NumberProfile numbers_;
  TimeProfile times_;
};

}  // namespace filedge::infer
