// A sheet's rows without what is around its table: skipped rows, the footer, and totals that the workbook marks.
#pragma once

#include <deque>
#include <map>

#include "format/excel/sheet_rows.h"
#include "format/footer.h"
#include "format/layout.h"

namespace filedge::format {

// With a cell for every column from `first_column` on.
Row spread(const SheetRow& row, size_t first_column = 0);

// Everything here throws DataError, or what the Input throws.
class SheetBody {
 public:
  SheetBody(const Workbook& workbook, const TableRequest& request);

  // The first rows, to find the header in. Remove what is no data before the first call of next().
  std::deque<SheetRow>& head();

  std::optional<SheetRow> next();
  // If the row just given is a total. `label` is its first value within the table.
  std::optional<DataFault> find_total(const SheetRow& row, std::string_view label) const;

  double fraction_read() const { return rows_.fraction_read(); }

 private:
  bool read_one_more();
  void remove_marked_totals(SheetRow& row) const;
  void cut_footer();

  SheetRows rows_;
  int64_t skip_rows_;
  Footer footer_;
  std::multimap<int64_t, std::pair<size_t, size_t>> marked_totals_;  // by row, the first and last column
  uint64_t text_allowance_;
  std::deque<SheetRow> ahead_;
  bool has_cut_footer_ = false;
  size_t total_rows_ = 0;
};

}  // namespace filedge::format
