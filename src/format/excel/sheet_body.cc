#include "format/excel/sheet_body.h"

#include <algorithm>

#include "base/text.h"
#include "format/trailer_pattern.h"

namespace filedge::format {
namespace {

// Reads the attributes of a table's root element.
struct TableRoot : XmlHandler {
  void start(std::string_view /*name*/, Attributes attributes) override {
    if (std::exchange(is_read, true) || parse_count(attributes["totalsRowCount"]).value_or(0) == 0) return;
    const std::string_view range = attributes["ref"];
    const std::string_view last = range.substr(range.find(':') + 1);
    totals_row = parse_count(last.substr(std::min(last.find_first_of("0123456789"), last.size()))).value_or(0);
    columns = {parse_column(range).value_or(0), parse_column(last).value_or(0)};
  }

  bool is_read = false;
  int64_t totals_row = 0;
  std::pair<size_t, size_t> columns;
};

bool is_filled(const SheetCell& each) { return filled_width({&each.cell, 1}) > 0; }

Row from_first_value(const SheetRow& row) {
  Row cells = spread(row);
  cells.erase(cells.begin(), cells.begin() + std::ranges::find_if(row.cells, is_filled)->column);
  return cells;
}

// What trailer.match sees.
std::string text_of_row(const SheetRow& row) { return join(names_in(from_first_value(row)), ","); }

}  // namespace

Row spread(const SheetRow& row, size_t first_column) {
  Row cells(row.cells.back().column + 1 - first_column, Cell::null());
  for (const SheetCell& each : row.cells) cells[each.column - first_column] = each.cell;
  return cells;
}

SheetBody::SheetBody(const Workbook& workbook, const TableRequest& request)
    : rows_(workbook, workbook.sheet(request.reading.excel.sheet).member),
      skip_rows_(request.reading.layout.skip_rows.value_or(0)),
      footer_(request, request.reading.layout.skip_footer),
      // A few bytes can point to a long shared string any number of times.
      text_allowance_((uint64_t{1} << 30) + 200 * request.input.size()) {
  if (!footer_.refuses_totals()) return;  // skip_footer counts them itself
  for (const std::string& member : workbook.tables_of(workbook.sheet(request.reading.excel.sheet))) {
    TableRoot root;
    XmlStream xml(workbook.archive().open(member), root);
    while (!root.is_read && xml.advance()) continue;
    if (root.totals_row > 0) marked_totals_.emplace(root.totals_row, root.columns);
  }
}

std::deque<SheetRow>& SheetBody::head() {
  constexpr size_t kMostBytes = 32 << 20;
  for (size_t bytes = 0; ahead_.size() < kHeaderSearchRows && bytes < kMostBytes && read_one_more();) {
    bytes += (ahead_.back().cells.back().column + 1) * sizeof(Cell) + ahead_.back().text_bytes;
  }
  return ahead_;
}

std::optional<SheetRow> SheetBody::next() {
  const auto needs_more = [&] {
    if (ahead_.size() <= footer_.left_out()) return true;
    return ahead_.size() <= footer_.kept_back() && ahead_.back().text_bytes <= kLongestTotal;
  };
  while (!has_cut_footer_ && needs_more()) {
    if (!read_one_more()) cut_footer();
  }
  if (ahead_.empty()) return std::nullopt;
  SheetRow row = std::move(ahead_.front());
  ahead_.pop_front();
  return row;
}

std::optional<DataFault> SheetBody::find_total(const SheetRow& row, std::string_view label) const {
  if (ahead_.size() < total_rows_) return footer_.total_fault(label, total_rows_);
  if (footer_.has_trailer() && footer_.is_trailer_amid_rows(text_of_row(row))) return TrailerPattern::fault_amid_rows();
  return may_start_subtotal(label) ? footer_.find_subtotal(label) : std::nullopt;
}

bool SheetBody::read_one_more() {
  while (auto row = rows_.next()) {
    if (row->number <= skip_rows_) continue;
    if (row->text_bytes > text_allowance_) {
      throw DataError({.problem = "the cells repeat shared strings past the limit of 1 GiB and 200 times the File",
                       .remedy = "Have the sheet sent as CSV"});
    }
    text_allowance_ -= row->text_bytes;
    remove_marked_totals(*row);
    if (std::ranges::none_of(row->cells, is_filled)) continue;
    ahead_.push_back(std::move(*row));
    return true;
  }
  return false;
}

// Only within their table: another may stand beside it.
void SheetBody::remove_marked_totals(SheetRow& row) const {
  const auto [first, last] = marked_totals_.equal_range(row.number);
  if (first == last || footer_.matches_trailer(text_of_row(row))) return;
  for (auto table = first; table != last; ++table) {
    const auto& span = table->second;
    std::erase_if(row.cells,
                  [&](const SheetCell& each) { return each.column >= span.first && each.column <= span.second; });
  }
}

void SheetBody::cut_footer() {
  has_cut_footer_ = true;
  if (footer_.has_trailer()) {
    if (ahead_.empty()) Footer::refuse_without_trailer(std::nullopt);
    const std::string last = text_of_row(ahead_.back());
    if (!footer_.matches_trailer(last)) Footer::refuse_without_trailer(last, ahead_.back().number);
    footer_.report({last, names_in(from_first_value(ahead_.back())), ahead_.back().number});
  }
  for (size_t i = 0; i < footer_.left_out() && !ahead_.empty(); ++i) ahead_.pop_back();
  if (!footer_.refuses_totals()) return;

  const bool is_wide = std::ranges::any_of(ahead_, [](const SheetRow& row) { return row.cells.size() > 1; });
  std::vector<LastRow> last;
  for (size_t i = ahead_.size() - std::min(ahead_.size(), kLastRows); i < ahead_.size(); ++i) {
    const Row cells = from_first_value(ahead_[i]);
    last.push_back({std::string(label_of(cells)), is_wide && filled_width(cells) == 1,
                    i > 0 ? ahead_[i].number - ahead_[i - 1].number : 0});
  }
  total_rows_ = last.size() - find_totals(last).value_or(last.size());
}

}  // namespace filedge::format
