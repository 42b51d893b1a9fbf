// What ends a table and is not data: the trailer, the rows that skip_footer leaves out, and totals.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "format/regex/regex.h"
#include "format/table.h"
#include "format/text/lines.h"
#include "format/totals.h"
#include "format/trailer_pattern.h"
#include "ingest/pipeline/reading.h"

namespace filedge::format {

// The totals at the end of some text.
struct Totals {
  const char* start = nullptr;  // null if there are none
  size_t rows = 0;

  bool include(std::string_view record) const { return start != nullptr && &record.front() >= start; }
};

// Safe from several threads.
class Footer {
 public:
  Footer(const TableRequest& request, std::optional<int64_t> skip_footer);

  bool has_trailer() const { return trailer_ != nullptr; }
  // Unless skip_footer has decided about them.
  bool refuses_totals() const { return !skip_footer_; }
  // How many records at the end are not rows, and how many must be seen together to tell which are.
  size_t left_out() const { return static_cast<size_t>(skip_footer_.value_or(0)) + (has_trailer() ? 1 : 0); }
  size_t kept_back() const { return left_out() + (refuses_totals() ? kLastRows : 0); }

  // In time that is linear in the record's length.
  bool matches_trailer(std::string_view record) const;
  // `last` is the File's last record, if it has one.
  [[noreturn]] static void refuse_without_trailer(std::optional<std::string_view> last, int64_t line = 0);

  // Throws DataError unless the File's last record matches: as it is written, or from its first value on, without
  // quotes. `dropped` is the text after the last Part, and holds that record.
  struct Fields {
    std::vector<std::string> values;
    std::string delimiter;
  };
  using Split = std::function<Fields(std::string_view)>;
  void require_trailer(const Tail& tail, std::string_view dropped, const Split& split = {}) const;
  // For a format that has found its trailer in another way.
  void report(TrailerRecord trailer) const;

  // A TextSource::Cut, given a tail of kept_back() records. It requires any trailer.
  size_t cut(std::string_view text, bool at_end, const Tail& tail, const Split& split = {}) const;

  // Given kLastRows records of the last chunk.
  static Totals totals_in(const Tail& tail, const std::function<LastRow(std::string_view)>& describe);
  // For one of the last `rows`.
  DataFault total_fault(std::string_view label, size_t rows) const;
  // For any earlier row.
  bool is_trailer_amid_rows(std::string_view record) const { return amid_rows_ && amid_rows_->matches(record); }
  std::optional<DataFault> find_subtotal(std::string_view label) const;

 private:
  std::string format_;
  std::optional<int64_t> skip_footer_;
  bool has_line_ends_;
  const Regex* trailer_ = nullptr;
  std::optional<TrailerPattern> amid_rows_;
  std::function<void(TrailerRecord)> on_trailer_;
};

}  // namespace filedge::format
