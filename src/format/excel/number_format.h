// A sheet stores dates and times as numbers of days. Only a cell's number format tells them apart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/cell.h"
#include "format/container/archive.h"

namespace filedge::format {

enum class Shown : uint8_t { kNumber, kDate, kDateAndTime, kTime, kDuration };

struct NumberFormat {
  Shown shown = Shown::kNumber;
  bool is_percent = false;
  std::string padding;  // the code, if it may pad with zeros, as 00000 and 000-00-0000 do
};

class Styles {
 public:
  Styles() = default;
  explicit Styles(Archive::Member member);

  // By the index in a cell's `s` attribute.
  const NumberFormat& of(size_t style) const { return formats_[style < styles_.size() ? styles_[style] : 0]; }

 private:
  class Reader;

  std::vector<NumberFormat> formats_ = {{}};
  std::vector<uint32_t> styles_;
};

// A whole number as such a format shows it. Nothing for any other number or format.
std::optional<std::string> padded_text(double number, const NumberFormat& format);

// A time of day or a duration is text, such as 08:30:00, and points into `scratch`. A number that Excel cannot
// show as a date stays a number.
Cell cell_of_number(double number, Shown shown, bool counts_from_1904, std::string& scratch);

// A date or time that a sheet holds in ISO 8601, as its number would give it. Other text stays as it is.
Cell cell_of_iso_time(std::string_view text, Shown shown, std::string& scratch);

}  // namespace filedge::format
