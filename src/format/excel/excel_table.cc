#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "format/excel/excel.h"
#include "format/excel/sheet_body.h"
#include "format/format.h"
#include "format/layout.h"
#include "format/limits.h"
#include "format/repeated_header.h"

namespace filedge::format {
namespace {

constexpr size_t kBlockTextBytes = 4 << 20;

DataFault describe_flaw(const SheetCell& flawed, int64_t row_number) {
  const std::string place = fmt::format("cell {}{}", column_letters(flawed.column), row_number);
  if (flawed.flaw != CellFlaw::kUnreadable) {
    return {.problem = place + (flawed.flaw == CellFlaw::kNotCalculated
                                    ? " has a formula but no cached value"
                                    : " has a formula that was saved as 0, in a workbook marked as not yet calculated"),
            .remedy = "Open the workbook in a spreadsheet program and save it, or have values written in its place"};
  }
  return {.problem = fmt::format("in {} is not a value of the type that the cell claims", place),
          .remedy = "Have the workbook saved again",
          .value = std::string(flawed.cell.text())};
}

// As the sheet shows it, where that is what the column wants: `declared` is null for one that is only looked at.
Cell as_wanted(const SheetCell& each, const pipeline::Column* declared, CellBlock& block) {
  if (each.cell.kind != CellKind::kSheetNumber) return each.cell;
  if (declared == nullptr || declared->type.id == pipeline::TypeId::kString) {
    if (const auto text = padded_text(each.cell.real, *each.format)) return Cell::of_text(block.keep(*text));
  } else if (each.format->is_percent && declared->percent == pipeline::Percent::kNumber) {
    return Cell::of_text(block.keep(text_of(Cell::of_real(each.cell.real * 100, CellKind::kSheetNumber))),
                         CellKind::kNumber);
  }
  return each.cell;
}

// A sheet cannot be cut without parsing it, so it is one Part.
class ExcelTable : public Table {
 public:
  explicit ExcelTable(const TableRequest& request)
      : reading_(request.reading), workbook_(request.input), body_(workbook_, request), ahead_(body_.head()) {
    read_head(request);
  }

  std::unique_ptr<Part> next_part() override {
    return std::exchange(started_, true) ? nullptr : std::make_unique<SheetPart>(*this);
  }

  const std::vector<std::string>& column_names() const override { return columns_.names; }
  double fraction_read() const override { return fraction_read_; }
  std::string sheet_name() const override { return workbook_.sheet(reading_.excel.sheet).name; }
  std::vector<std::string> undeclared_columns() const override { return columns_.undeclared; }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> warnings = columns_.warnings;
    if (const int64_t row = first_stray_row_; row > 0) {
      warnings.push_back(fmt::format("cells under no header, such as {}{}, are not loaded.",
                                     column_letters(first_stray_column_), row));
    }
    return warnings;
  }

 private:
  class SheetPart : public Part {
   public:
    explicit SheetPart(ExcelTable& table) : table_(table) {}
    bool read(CellBlock& block) override { return table_.read(block); }

    Surroundings surroundings(const CellBlock& /*block*/, size_t row) const override {
      return {undeclared_fields(spread(table_.in_block_[row]), table_.field_names_, table_.columns_)};
    }

   private:
    ExcelTable& table_;
  };

  void read_head(const TableRequest& request) {
    const pipeline::Reading& reading = request.reading;
    size_t width = 0;
    for (const SheetRow& row : ahead_) width = std::max<size_t>(width, row.cells.back().column + 1);
    if (ahead_.empty()) {
      columns_ = map_nothing(reading);
    } else if (reading.layout.header) {
      read_header(request);
    } else {
      // Absent cells are NULL, so no position lies outside the table.
      header_width_ = reading.columns.empty() ? width : kMostColumns;
      columns_ = map_positions(header_width_, ahead_[0].number, request);
    }
    for (size_t i = 0; i < columns_.fields.size(); ++i) {
      if (columns_.fields[i]) wanted_.emplace_back(*columns_.fields[i], i);
    }
    std::ranges::sort(wanted_);
  }

  // The header's place in ahead_.
  size_t search_header(const pipeline::Reading& reading) const {
    size_t margin = kMostColumns;  // a table need not start in column A
    for (const SheetRow& row : ahead_) margin = std::min<size_t>(margin, row.cells[0].column);
    std::vector<Row> rows;
    rows.reserve(ahead_.size());
    for (const SheetRow& row : ahead_) rows.push_back(spread(row, margin));
    const size_t index = find_header(rows, reading.columns).row;
    if (index + 1 < rows.size()) check_next_is_no_header(rows[index], rows[index + 1], ahead_[index].number, reading);
    return index;
  }

  // Looks at them within the table's columns only.
  void check_rows_above(size_t header, const pipeline::Reading& reading) const {
    const size_t width = header_width_ - header_start_;
    std::vector<Row> titles;
    for (size_t i = 0; i < header; ++i) {
      Row& title = titles.emplace_back(width, Cell::null());
      for (const SheetCell& each : ahead_[i].cells) {
        if (each.column >= header_start_ && each.column < header_width_) title[each.column - header_start_] = each.cell;
      }
    }
    ColumnMap within = columns_;
    for (auto& field : within.fields) {
      if (field) *field -= header_start_;
    }
    const int64_t line = ahead_[header].number;
    check_titles(titles, ahead_[header - 1].number + 1 < line, width, within, line, reading);
  }

  void read_header(const TableRequest& request) {
    const pipeline::Reading& reading = request.reading;
    const size_t index = reading.layout.skip_rows ? 0 : search_header(reading);
    const SheetRow& header = ahead_[index];
    const Row names = spread(header);
    size_t widest = 0;
    for (size_t i = index; i < ahead_.size(); ++i) widest = std::max<size_t>(widest, ahead_[i].cells.back().column + 1);
    columns_ = map_header(names, reading.columns.empty() ? widest : kMostColumns, header.number, request);
    field_names_ = names_in(names);
    repeats_ = RepeatedHeader(field_names_, reading);
    header_start_ = header.cells[0].column;
    for (const auto& field : columns_.fields) header_start_ = std::min(header_start_, field.value_or(SIZE_MAX));
    header_width_ = std::max(field_names_.size(), columns_.width());
    if (index > 0) check_rows_above(index, reading);
    ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<ptrdiff_t>(index) + 1);
  }

  bool read(CellBlock& block) {
    block.padded = true;
    in_block_.clear();
    for (size_t bytes = 0; !block.full() && bytes < kBlockTextBytes;) {
      std::optional<SheetRow> row = body_.next();
      if (!row) break;
      if (!touches_table(*row) || repeats_header(*row)) continue;
      bytes += row->text_bytes + row->cells.size() * sizeof(SheetCell);
      add_row(in_block_.emplace_back(*std::move(row)), block);
    }
    fraction_read_ = body_.fraction_read();
    return block.rows() > 0;
  }

  // Also notes the first cell that lies beside the table, such as a remark in the margin.
  bool touches_table(const SheetRow& row) {
    if (row.cells[0].column >= header_start_ && row.cells.back().column < header_width_) return true;
    bool touches = false;
    for (const SheetCell& each : row.cells) {
      if (filled_width({&each.cell, 1}) == 0) continue;
      if (each.column >= header_start_ && each.column < header_width_) {
        touches = true;
      } else if (first_stray_row_ == 0) {
        first_stray_column_ = each.column;
        first_stray_row_ = row.number;
      }
    }
    return touches;
  }

  bool repeats_header(const SheetRow& row) const {
    const Cell& first = row.cells[0].cell;
    return first.has_text() && repeats_.may_be_name(first) && repeats_.is(spread(row), row.number);
  }

  std::string_view label_in_table(const SheetRow& row) const {
    const auto first = std::ranges::find_if(row.cells, [&](const SheetCell& each) {
      return each.column >= header_start_ && filled_width({&each.cell, 1}) > 0;
    });
    return label_of({&first->cell, 1});
  }

  void add_row(const SheetRow& row, CellBlock& block) {
    const size_t index = block.add_row(row.number);
    std::optional<DataFault> fault = body_.find_total(row, label_in_table(row));
    for (size_t i = 0; i < block.width(); ++i) block.at(index, i) = columns_.fields[i] ? Cell::null() : Cell::absent();
    auto found = row.cells.begin();
    for (const auto& [sheet_column, block_column] : wanted_) {
      while (found != row.cells.end() && found->column < sheet_column) ++found;
      if (found == row.cells.end() || found->column != sheet_column) continue;
      if (found->flaw != CellFlaw::kNone && !fault) {
        fault = describe_flaw(*found, row.number);
        fault->column = columns_.names[block_column];
      }
      block.at(index, block_column) =
          as_wanted(*found, reading_.columns.empty() ? nullptr : &reading_.columns[block_column], block);
    }
    if (fault) block.refuse_value(index, std::move(*fault));
  }

  const pipeline::Reading& reading_;
  Workbook workbook_;
  SheetBody body_;
  std::deque<SheetRow>& ahead_;  // until the header has been read

  ColumnMap columns_;
  RepeatedHeader repeats_;
  std::vector<std::string> field_names_;           // of the whole header, if there is one
  std::vector<std::pair<size_t, size_t>> wanted_;  // a column of the sheet, and of the block; in the sheet's order
  size_t header_start_ = 0;
  size_t header_width_ = 0;

  bool started_ = false;
  std::vector<SheetRow> in_block_;  // holds the texts of the last block

  std::atomic<double> fraction_read_ = 0;
  std::atomic<size_t> first_stray_column_ = 0;
  std::atomic<int64_t> first_stray_row_ = 0;
};

}  // namespace

std::unique_ptr<Table> open_excel(const TableRequest& request) { return std::make_unique<ExcelTable>(request); }

}  // namespace filedge::format
