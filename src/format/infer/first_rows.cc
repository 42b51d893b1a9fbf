#include "format/infer/first_rows.h"

#include <utf8proc.h>

#include <algorithm>

#include "base/text.h"
#include "format/csv/head.h"
#include "format/excel/excel.h"
#include "format/excel/sheet_rows.h"
#include "format/infer/delimiter.h"
#include "format/infer/first_member.h"
#include "format/infer/number_profile.h"
#include "format/infer/words.h"
#include "format/layout.h"
#include "format/rows/values/time_text.h"
#include "format/text/lines.h"

namespace filedge::infer {
namespace {

constexpr size_t kMostBytes = 1 << 20;
constexpr size_t kMostFields = 200'000;

bool has_letter(std::string_view text) {
  while (!text.empty()) {
    int32_t c = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &c);
    if (size <= 0) return true;
    if (utf8proc_category(c) >= UTF8PROC_CATEGORY_LU && utf8proc_category(c) <= UTF8PROC_CATEGORY_LO) return true;
    text.remove_prefix(size);
  }
  return false;
}

Look look_of_text(std::string_view text) {
  if (text.empty()) return Look::kEmpty;
  if (is_null_marker(text) || is_placeholder(text)) return Look::kMissing;
  if (text.find_first_of("0123456789") == std::string_view::npos) {
    const std::string lower = ascii_lower(text);
    return lower == "true" || lower == "false" ? Look::kOtherValue : Look::kWord;
  }
  if (NumberProfile().add_written(text)) return Look::kNumber;
  return has_letter(text) && !rows::parse_time(text) ? Look::kWord : Look::kOtherValue;
}

Field field_of(const format::Cell& cell) {
  Field field{.text = format::text_of(cell)};
  field.look = cell.kind == format::CellKind::kError ? Look::kMissing : look_of_text(format::trim_spaces(field.text));
  return field;
}

class Collector {
 public:
  bool wants_more() const { return rows_.size() < format::kHeaderSearchRows && fields_ < kMostFields; }

  void add(HeadRow row, int64_t line_breaks_inside = 0) {
    if (row.filled() == 0) return;
    row.blank_lines_above = rows_.empty() ? 0 : row.line - last_line_ - 1;
    last_line_ = row.line + line_breaks_inside;
    fields_ += row.fields.size();
    rows_.push_back(std::move(row));
  }

  std::vector<HeadRow> take() { return std::move(rows_); }

 private:
  std::vector<HeadRow> rows_;
  size_t fields_ = 0;
  int64_t last_line_ = 0;
};

FirstRows read_sheet(const pipeline::Reading& reading, const store::Input& input) {
  const format::Workbook workbook(input);
  format::SheetRows sheet(workbook, workbook.sheet(reading.excel.sheet).member);
  Collector collector;
  for (size_t bytes = 0; collector.wants_more() && bytes < kMostBytes;) {
    const auto found = sheet.next();
    if (!found) break;
    if (found->number <= reading.layout.skip_rows.value_or(0)) continue;
    bytes += found->text_bytes;
    HeadRow row{.line = found->number, .fields = std::vector<Field>(found->cells.back().column + 1)};
    for (const format::SheetCell& each : found->cells) row.fields[each.column] = field_of(each.cell);
    collector.add(std::move(row));
  }
  return {.rows = collector.take()};
}

std::vector<HeadRow> tokenize(std::string_view text, const format::Dialect& dialect, int64_t lines_before) {
  format::Tokenizer tokenizer(text, dialect);
  Collector collector;
  while (collector.wants_more()) {
    const format::Record* record = tokenizer.next();
    if (record == nullptr) break;
    HeadRow row{.line = lines_before + record->line};
    for (const format::Cell& cell : record->fields) row.fields.push_back(field_of(cell));
    if (dialect.quote) {
      row.starts_with_quote = record->raw.starts_with(*dialect.quote);
      row.is_all_quoted = row.starts_with_quote && record->raw.ends_with(*dialect.quote) &&
                          std::ranges::count(record->raw, *dialect.quote) >= 2 * std::ssize(row.fields);
    }
    // A title may hold a stray quote.
    const bool has_stray_quote = record->flaw != format::Flaw::kNone && record->flaw != format::Flaw::kTooManyFields;
    row.has_stray_quote = has_stray_quote;
    collector.add(std::move(row), has_stray_quote ? 0 : format::count_line_breaks(record->raw));
    if (has_stray_quote) tokenizer.resume_on_next_line();
  }
  return collector.take();
}

FirstRows read_csv(pipeline::Reading reading, const store::Input& input) {
  format::TextSource source({.reading = reading, .input = input});
  const std::string start = ascii_lower(source.peek_lines(kMostBytes).substr(0, std::size("sep=")));
  const bool names_delimiter = start.starts_with("sep=") || start == "\"sep=";
  const int64_t lines_before = std::max<int64_t>(reading.layout.skip_rows.value_or(0), names_delimiter ? 1 : 0);
  source.skip_lines(lines_before);
  const std::string_view text = source.peek_lines(kMostBytes);

  if (!reading.csv.delimiter && !names_delimiter) {
    reading.csv.delimiter = find_unusual_delimiter(text);
    if (!reading.csv.delimiter && is_aligned_by_spaces(text)) {
      throw DataError(
          {.problem = "the File's values are lined up by spaces, which do not show where a wider one would end",
           .remedy = "Pass --format fixed_width with --fields NAME:WIDTH,… and --skip-rows for any header; "
                     "or --delimiter tab to load each line as one value"});
    }
  }
  format::TextSource again({.reading = reading, .input = input});
  format::Dialect dialect = format::read_head(again, {.reading = reading, .input = input}).dialect;
  const std::string delimiter = dialect.delimiter + std::string(dialect.more);
  dialect.spaced = delimiter != " ";  // as where the reader looks for names
  return {tokenize(text, dialect, lines_before), delimiter, !reading.csv.delimiter};
}

}  // namespace

size_t HeadRow::filled() const { return fields.size() - std::ranges::count(fields, Look::kEmpty, &Field::look); }

size_t HeadRow::filled_width() const {
  size_t width = fields.size();
  while (width > 0 && look(width - 1) == Look::kEmpty) --width;
  return width;
}

FirstRows read_first_rows(const pipeline::Reading& reading, const store::Input& input) {
  const FirstMember first(input, reading.format);
  return reading.format == &format::kExcel ? read_sheet(reading, first.input()) : read_csv(reading, first.input());
}

}  // namespace filedge::infer
