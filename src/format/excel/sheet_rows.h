// The rows of one sheet, streamed. Blank rows and empty cells are left out.
#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "format/excel/number_format.h"
#include "format/excel/strings.h"
#include "format/excel/workbook.h"

namespace filedge::format {

// Why a cell has no value. Its Cell is then an error that shows what was there.
enum class CellFlaw : uint8_t { kNone, kNotCalculated, kStandInZero, kUnreadable };

struct SheetCell {
  Cell cell;
  uint32_t column = 0;  // A is 0
  CellFlaw flaw = CellFlaw::kNone;
  const NumberFormat* format = nullptr;
};

struct SheetRow {
  int64_t number = 0;            // as the sheet shows it
  std::vector<SheetCell> cells;  // from left to right; their texts are padded
  Buffer own_text;               // of the cells whose text is not shared
  size_t text_bytes = 0;
};

class SheetRows : private XmlHandler {
 public:
  // `workbook` must outlive it, and it must outlive its rows. Both throw DataError, or what the Input throws.
  SheetRows(const Workbook& workbook, const std::string& member);
  std::optional<SheetRow> next();

  double fraction_read() const { return xml_.fraction_read(); }

 private:
  enum class Type { kNumber, kShared, kBoolean, kError, kFormulaText, kInline, kIsoDate, kUnknown };

  // What has been seen of the current <c>.
  struct OpenCell {
    Type type = Type::kNumber;
    const NumberFormat* format = nullptr;
    bool has_formula = false;
    bool has_value = false;
    bool has_inline = false;
  };

  // A text in own_text, which may still move.
  struct OwnText {
    size_t cell;
    size_t offset;
  };

  void start(std::string_view name, Attributes attributes) override;
  void end(std::string_view name) override;
  void text(std::string_view piece) override;

  void start_row(Attributes attributes);
  void end_row();
  void start_cell(Attributes attributes);
  void end_cell();
  bool add_typed_value(std::string_view value);
  bool add_number(std::string_view value);
  void add(Cell cell, CellFlaw flaw = CellFlaw::kNone);
  void add_shared(Cell cell, CellFlaw flaw = CellFlaw::kNone);

  SharedStrings strings_;
  Styles styles_;
  bool counts_from_1904_;
  bool awaits_calculation_;
  XmlStream xml_;
  std::deque<SheetRow> ready_;
  std::exception_ptr failure_;  // met after the rows that are ready

  bool in_data_ = false;
  bool in_row_ = false;
  bool in_value_ = false;
  bool in_inline_ = false;
  int64_t row_number_ = 0;
  SheetRow row_;
  std::vector<OwnText> own_texts_;
  size_t next_column_ = 0;
  std::optional<OpenCell> cell_;
  std::string value_;
  RichText inline_;
  std::string scratch_;
};

// 0 is A, and 27 is AB.
std::string column_letters(size_t column);
// Of a reference such as AB12. Past the limit, it is the limit.
std::optional<size_t> parse_column(std::string_view reference);

}  // namespace filedge::format
