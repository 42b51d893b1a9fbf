// A header amid the rows, as where Files were joined end to end, or a report has pages.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "format/cell.h"
#include "ingest/pipeline/reading.h"

namespace filedge::format {

class RepeatedHeader {
 public:
  // With no names, no row is the header.
  RepeatedHeader() = default;
  RepeatedHeader(std::vector<std::string> names, const pipeline::Reading& reading);

  // False for nearly any text that is none of the names.
  bool may_be_name(const Cell& cell) const {
    return (initials_[cell.size % initials_.size()] >> initial_of(cell.text()) & 1) != 0;
  }

  // Likewise for a row of texts.
  bool may_be(std::span<const Cell> row) const {
    return may_be_name(row[0]) && (row.size() == 1 || row[1].size == 0 || may_be_name(row[1]));
  }

  // Whether the row repeats or underlines the header, and so is skipped. Throws DataError, at `line`, if it has the
  // names in another order, or could as well be data.
  bool is(std::span<const Cell> row, int64_t line) const;

 private:
  // The same in either case.
  static int initial_of(std::string_view text) { return text.empty() ? 0 : text[0] & 31; }
  [[noreturn]] void refuse_as_doubtful(int64_t line) const;

  std::vector<std::string> names_;
  std::vector<std::string> loose_names_;
  std::string format_;
  bool takes_any_text_ = false;          // so that no type tells a header from a row
  std::array<uint32_t, 64> initials_{};  // by length, a bit for each name's
};

}  // namespace filedge::format
