// A column's `check`.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "format/regex/regex.h"
#include "format/rows/column_builder.h"

namespace filedge::rows {

// Safe from several threads.
class ValueChecker {
 public:
  // The column has a check. Throws ConfigError if a value in it is not of the column's type.
  ValueChecker(const pipeline::Column& column, const TimeZone* zone);

  // Adds a fault, without its column and value, for each that fails.
  void check(const Converted& values, std::vector<format::RowFault>& faults) const;

 private:
  template <typename T>
  void check_range(const Converted& values, std::vector<format::RowFault>& faults) const;

  bool is_allowed(std::string_view value) const;

  pipeline::ValueCheck written_;
  pipeline::TypeId type_;
  // As Converted::bytes. A bound that is not set is empty.
  std::string min_;
  std::string max_;
  std::vector<std::string> allowed_;  // sorted
  std::array<size_t, 256> likely_{};  // the one to try first
  const format::Regex* pattern_ = nullptr;
};

// Converted::bytes of a value that pipeline.yaml writes, as the column would read it from a File. Throws ConfigError.
std::string convert_setting(const std::string& text, const pipeline::Column& column, const TimeZone* zone,
                            const Location& where);

}  // namespace filedge::rows
