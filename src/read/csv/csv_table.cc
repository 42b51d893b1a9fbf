#include "read/csv/csv_table.h"

#include <fmt/format.h>

#include "base/text.h"
#include "read/csv/head.h"
#include "read/csv/splitter.h"
#include "read/limits.h"
#include "read/text/encoding.h"

namespace filedge::read {
namespace {

class CsvPart : public Part {
 public:
  CsvPart(Chunk chunk, const CsvHead& head, const std::string& encoding, bool refuses_total)
      : chunk_(std::move(chunk)),
        head_(head),
        encoding_(encoding),
        refuses_total_(refuses_total && chunk_.is_last),
        tokenizer_(chunk_.text, head.dialect) {}

  bool read(CellBlock& block) override {
    if (!is_utf8_) is_utf8_ = is_utf8(chunk_.text);
    block.padded = true;
    while (!block.full()) {
      const Record* record = tokenizer_.next();
      if (record == nullptr) break;
      const size_t row = block.add_row(record->line, record->raw);
      const bool is_usual = record->fields.size() == head_.width && record->flaw == Flaw::kNone && *is_utf8_;
      if (!is_usual || refuses_total_) {
        if (auto fault = find_fault(*record)) {
          refuse(*record, std::move(*fault), block, row);
          continue;
        }
      }
      copy_fields(record->fields, block, row);
    }
    return block.rows() > 0;
  }

  Surroundings surroundings(const CellBlock& block, size_t row) const override {
    Tokenizer again(block.text(row), head_.dialect);
    const std::span<const Cell> fields = again.next()->fields;
    std::vector<size_t> places;
    places.reserve(block.width());
    for (const auto& field : head_.columns.fields) places.push_back(field.value_or(SIZE_MAX));
    return {.undeclared = undeclared_fields(fields, head_.field_names, head_.columns),
            .places = std::move(places),
            .may_be_shifted = fields.size() != head_.width};
  }

  int64_t lines() const override { return tokenizer_.lines(); }
  double share_of_file() const override { return chunk_.share_of_file; }
  size_t memory_bytes() const override { return chunk_.text.size(); }

 private:
  void copy_fields(std::span<const Cell> fields, CellBlock& block, size_t row) const {
    const size_t stride = block.capacity();
    Cell* cell = block.first_of_row(row);
    for (const auto& field : head_.columns.fields) {
      if (field) [[likely]] {
        cell->set_text(fields[*field].data, fields[*field].size, CellKind::kText);
      } else {
        *cell = Cell::absent();
      }
      cell += stride;
    }
  }

  void refuse(const Record& record, DataFault fault, CellBlock& block, size_t row) const {
    if (record.flaw != Flaw::kNone || !fits(record)) return block.refuse(row, std::move(fault));
    copy_fields(record.fields, block, row);
    block.refuse_value(row, std::move(fault));
  }

  // Values may stand under nameless fields at the header's end, but not when a delimiter has pushed them there.
  bool fits(const Record& record) const {
    const size_t named = head_.field_names.size();
    const size_t count = record.fields.size();
    return count == head_.width || (count >= named && filled_width(record.fields) <= named);
  }

  std::optional<DataFault> find_fault(const Record& record) const {
    if (refuses_total_ && is_total_row(record.fields) && is_last()) return total_row_fault(pipeline::Format::kCsv);
    if (record.flaw != Flaw::kNone) return describe_flaw(record);
    for (size_t i = 0; !*is_utf8_ && i < record.fields.size(); ++i) {
      if (!is_utf8(record.fields[i].text())) return in_field(i, encoding_fault(record.fields[i].text(), encoding_));
    }
    if (fits(record)) return std::nullopt;
    return wrong_width(record);
  }

  bool is_last() const { return Tokenizer(chunk_.text.substr(tokenizer_.offset()), head_.dialect).next() == nullptr; }

  DataFault describe_flaw(const Record& record) const {
    if (record.flaw == Flaw::kTooManyFields) return too_many_columns();
    const bool unclosed = record.flaw == Flaw::kUnclosedQuote;
    const std::string_view raw = record.fields[record.flawed_field].text();
    const bool has_backslash = raw.find("\\\"") != std::string_view::npos && !head_.dialect.escape;
    return in_field(record.flawed_field,
                    {.problem = unclosed ? "opens a quote that is never closed" : "has text after its closing quote",
                     .remedy = has_backslash ? R"(If \" stands for a quote, set csv: {escape: '\'})"
                                             : "Double each quote inside a quoted value, or set csv: {quote: none} "
                                               "if quotes are ordinary text",
                     .value = std::string(raw)});
  }

  DataFault wrong_width(const Record& record) const {
    const size_t named = head_.field_names.size();
    const bool too_few = record.fields.size() < named;
    std::string remedy = "Put quotes around a value that holds the delimiter";
    if (too_few) {
      remedy = record.has_line_end ? "Add the missing fields, or quote a value that holds a line break"
                                   : "If the File was cut short, have it sent again";
      remedy += "; to leave out a footer, set csv: {skip_footer: 1}";
    } else if (named == 1) {
      remedy += ", or name another with csv: {delimiter: ...}";
    }
    return {
        .problem = fmt::format("has {}, where the table has {}", count_of(std::ssize(record.fields), "field"), named),
        .remedy = std::move(remedy),
        .value = std::string(record.raw)};
  }

  DataFault in_field(size_t field, DataFault fault) const {
    if (field < head_.field_names.size()) fault.column = head_.field_names[field];
    return fault;
  }

  Chunk chunk_;
  const CsvHead& head_;
  const std::string& encoding_;
  bool refuses_total_;
  Tokenizer tokenizer_;
  std::optional<bool> is_utf8_;
};

class CsvTable : public Table {
 public:
  explicit CsvTable(const TableRequest& request)
      : source_(request),
        head_(read_head(source_, request)),
        skip_footer_(request.reading.csv.layout.skip_footer) {}

  std::unique_ptr<Part> next_part() override {
    auto chunk = source_.next_chunk(
        [this](std::string_view text, bool at_end) { return cut_records(text, at_end, head_.dialect, skip_footer_); });
    return chunk ? std::make_unique<CsvPart>(std::move(*chunk), head_, source_.encoding(), !skip_footer_) : nullptr;
  }

  const std::vector<std::string>& column_names() const override { return head_.columns.names; }
  double fraction_read() const override { return source_.fraction_read(); }
  int64_t lines_before() const override { return head_.lines; }
  bool suggests_decimal_comma() const override { return head_.dialect.delimiter == ';'; }
  std::vector<std::string> warnings() const override { return head_.columns.warnings; }
  std::vector<std::string> undeclared_columns() const override { return head_.columns.undeclared; }

 private:
  TextSource source_;
  CsvHead head_;
  std::optional<int64_t> skip_footer_;
};

}  // namespace

std::unique_ptr<Table> open_csv(const TableRequest& request) { return std::make_unique<CsvTable>(request); }

}  // namespace filedge::read
