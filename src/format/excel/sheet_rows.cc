#include "format/excel/sheet_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "format/excel/other_kinds.h"
#include "format/format.h"
#include "format/layout.h"
#include "format/limits.h"

namespace filedge::format {
namespace {

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> number = number_from<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

std::optional<size_t> parse_column(std::string_view reference) {
  size_t number = 0;
  for (const char c : reference) {
    const int letter = (c | 0x20) - 'a';
    if (letter >= 0 && letter < 26) {
      number = std::min(number * 26 + letter + 1, kMostColumns + 1);
    } else if (c != '$') {
      break;
    }
  }
  return number == 0 ? std::nullopt : std::optional(number - 1);
}

std::string column_letters(size_t column) {
  return (column < 26 ? "" : column_letters(column / 26 - 1)) + static_cast<char>('A' + column % 26);
}

SheetRows::SheetRows(const Workbook& workbook, const std::string& member)
    : counts_from_1904_(workbook.counts_from_1904()),
      awaits_calculation_(workbook.awaits_calculation()),
      xml_(workbook.archive().open(member), *this) {
  if (!workbook.strings_member().empty()) strings_ = SharedStrings(workbook.archive().open(workbook.strings_member()));
  if (!workbook.styles_member().empty()) styles_ = Styles(workbook.archive().open(workbook.styles_member()));
}

std::optional<SheetRow> SheetRows::next() {
  try {
    while (ready_.empty() && !failure_ && xml_.advance()) continue;
  } catch (const DataError&) {
    failure_ = std::current_exception();
  }
  if (ready_.empty() && failure_) std::rethrow_exception(failure_);
  if (ready_.empty()) return std::nullopt;
  SheetRow row = std::move(ready_.front());
  ready_.pop_front();
  return row;
}

void SheetRows::start(std::string_view name, Attributes attributes) {
  if (in_inline_) {
    inline_.start(name);
  } else if (cell_) {
    in_value_ = name == "v";
    in_inline_ = name == "is";
    cell_->has_value |= in_value_;
    cell_->has_inline |= in_inline_;
    cell_->has_formula |= name == "f";
    if (name == "c" || name == "row") refuse_damaged_workbook("a cell holds another");
  } else if (in_data_) {
    if (name == "c") start_cell(attributes);
    if (name == "row") start_row(attributes);
  } else {
    in_data_ = name == "sheetData";
  }
}

void SheetRows::end(std::string_view name) {
  in_value_ = false;
  if (in_inline_) {
    inline_.end(name);
    in_inline_ = name != "is";
  } else if (cell_) {
    if (name == "c") end_cell();
  } else if (in_row_) {
    if (name == "row") end_row();
  } else if (name == "sheetData") {
    in_data_ = false;
  }
}

void SheetRows::text(std::string_view piece) {
  if (in_inline_) inline_.text(piece);
  if (!in_value_) return;
  if (value_.size() + piece.size() > kMostRecordBytes) refuse_large_row();
  value_ += piece;
}

void SheetRows::start_row(Attributes attributes) {
  const std::string_view written = attributes["r"];
  const int64_t number = written.empty() ? row_number_ + 1 : parse_count(written).value_or(0);
  // Two rows of one number would be one row to Excel.
  if (in_row_ || number <= row_number_) {
    refuse_damaged_workbook(fmt::format("row {} comes after row {}", quote(written), row_number_));
  }
  in_row_ = true;
  row_.number = row_number_ = number;
  next_column_ = 0;
}

void SheetRows::end_row() {
  in_row_ = false;
  std::vector<SheetCell>& cells = row_.cells;
  for (const OwnText& own : own_texts_) cells[own.cell].cell.data = row_.own_text.data() + own.offset;
  own_texts_.clear();
  if (!std::ranges::is_sorted(cells, {}, &SheetCell::column)) std::ranges::sort(cells, {}, &SheetCell::column);
  if (const auto twice = std::ranges::adjacent_find(cells, {}, &SheetCell::column); twice != cells.end()) {
    refuse_damaged_workbook(fmt::format("it has cell {}{} twice", column_letters(twice->column), row_number_));
  }
  const size_t width = cells.size();
  if (std::ranges::any_of(cells, [](const SheetCell& each) { return filled_width({&each.cell, 1}) > 0; })) {
    ready_.push_back(std::move(row_));
  }
  row_ = {};
  row_.cells.reserve(width);
}

void SheetRows::start_cell(Attributes attributes) {
  if (!in_row_) refuse_damaged_workbook("a cell lies outside the rows");
  next_column_ = parse_column(attributes["r"]).value_or(next_column_) + 1;
  if (next_column_ > kMostColumns || row_.cells.size() == kMostColumns) throw DataError(too_many_columns());

  constexpr std::string_view kTypes[] = {"n", "s", "b", "e", "str", "inlineStr", "d"};  // in the order of Type
  const std::string_view type = attributes["t"];
  const std::string_view written_style = attributes["s"];
  const size_t style = written_style.empty() ? 0 : parse_count(written_style).value_or(0);
  cell_ = {.type = type.empty() ? Type::kNumber : static_cast<Type>(std::ranges::find(kTypes, type) - kTypes),
           .format = &styles_.of(style)};
  value_.clear();
  inline_.clear();
}

void SheetRows::end_cell() {
  const bool is_text = cell_->type == Type::kFormulaText || cell_->type == Type::kInline;
  if (cell_->has_inline && (is_text || value_.empty())) {
    add(Cell::of_text(inline_.value()));
  } else if (is_text && cell_->has_value) {
    decode_escapes(value_, 0);
    add(Cell::of_text(value_));
  } else if (const std::string_view value = trim(value_); !value.empty()) {
    if (!add_typed_value(value)) add(Cell::of_text(value, CellKind::kError), CellFlaw::kUnreadable);
  } else if (cell_->has_formula) {
    add(Cell::of_text("=", CellKind::kError), CellFlaw::kNotCalculated);
  }
  cell_.reset();
}

bool SheetRows::add_typed_value(std::string_view value) {
  switch (cell_->type) {
    case Type::kNumber: return add_number(value);
    case Type::kShared: {
      const auto text = strings_.find(parse_count(value).value_or(UINT32_MAX));
      if (text) add_shared(Cell::of_text(*text));
      return text.has_value();
    }
    case Type::kBoolean: {
      const bool is_true = value == "1" || ascii_lower(value) == "true";
      if (!is_true && value != "0" && ascii_lower(value) != "false") return false;
      add(Cell::of_integer(is_true ? 1 : 0, CellKind::kBoolean));
      return true;
    }
    case Type::kError: add(Cell::of_text(value, CellKind::kError)); return true;
    case Type::kIsoDate: add(cell_of_iso_time(value, cell_->format->shown, scratch_)); return true;
    default: return false;
  }
}

bool SheetRows::add_number(std::string_view value) {
  constexpr double kLargestExact = 0x1p53;
  const auto number = parse_number(value);
  if (!number) return false;
  if (*number == 0 && cell_->has_formula && awaits_calculation_) {
    add(Cell::of_text("=", CellKind::kError), CellFlaw::kStandInZero);
  } else if (std::abs(*number) >= kLargestExact && value[0] != '+' &&
             value.find_first_of(".eE") == std::string_view::npos) {
    add(Cell::of_text(value, CellKind::kNumber));  // with digits that a double lacks
  } else {
    add(cell_of_number(*number, cell_->format->shown, counts_from_1904_, scratch_));
  }
  return true;
}

void SheetRows::add(Cell cell, CellFlaw flaw) {
  if (cell.has_text() && cell.size > 0) {
    own_texts_.push_back({row_.cells.size(), row_.own_text.size()});
    row_.own_text.append(cell.text());
  }
  add_shared(cell, flaw);
}

void SheetRows::add_shared(Cell cell, CellFlaw flaw) {
  if (cell.is_null()) return;
  row_.cells.push_back({cell, static_cast<uint32_t>(next_column_ - 1), flaw, cell_->format});
  row_.text_bytes += cell.size;
  if (row_.text_bytes > kMostRecordBytes) refuse_large_row();
}

}  // namespace filedge::format
