#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/csv/csv.h"
#include "format/csv/head.h"
#include "format/csv/splitter.h"
#include "format/footer.h"
#include "format/limits.h"
#include "format/text/encoding.h"

namespace filedge::format {
namespace {

Footer::Fields fields_of(std::string_view record, const Dialect& dialect) {
  Tokenizer tokenizer(record, dialect);
  return {names_in(tokenizer.next()->fields), dialect.whole_delimiter()};
}

class CsvPart : public Part {
 public:
  CsvPart(Chunk chunk, const CsvHead& head, const std::string& encoding, const Footer& footer)
      : chunk_(std::move(chunk)),
        head_(head),
        encoding_(encoding),
        footer_(footer),
        tokenizer_(chunk_.text, head.dialect) {}

  bool read(CellBlock& block) override {
    if (!is_utf8_) start();
    block.padded = true;
    const bool checks_every_row = !*is_utf8_ || totals_.rows > 0;
    while (!block.full()) {
      const Record* record = tokenizer_.next();
      if (record == nullptr) break;
      if (head_.repeats.may_be(record->fields) && head_.repeats.is(record->fields, record->line)) [[unlikely]]
        continue;
      const size_t row = block.add_row(record->line, record->raw);
      const bool is_usual = record->fields.size() == head_.width && record->flaw == Flaw::kNone;
      if (!is_usual || checks_every_row || may_start_subtotal(record->fields[0].text())) [[unlikely]] {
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
    return {undeclared_fields(fields, head_.field_names, head_.columns)};
  }

  int64_t lines() const override { return tokenizer_.lines(); }
  int64_t count_lines() const override { return LineReader(chunk_.text).count_to_end(); }
  double share_of_file() const override { return chunk_.share_of_file; }
  size_t memory_bytes() const override { return chunk_.text.size(); }

 private:
  void start() {
    is_utf8_ = is_utf8(chunk_.text);
    if (!chunk_.is_last || !footer_.refuses_totals()) return;
    totals_ =
        Footer::totals_in(last_records(chunk_.text, true, head_.dialect, 0, kLastRows), [&](std::string_view raw) {
          Tokenizer tokenizer(raw, head_.dialect);
          const std::span<const Cell> fields = tokenizer.next()->fields;
          return LastRow{std::string(label_of(fields)), head_.width > 1 && filled_width(fields) == 1};
        });
  }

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
    if (totals_.include(record.raw)) return footer_.total_fault(label_of(record.fields), totals_.rows);
    if (auto fault = footer_.find_subtotal(label_of(record.fields))) return fault;
    if (record.flaw != Flaw::kNone) return describe_flaw(record);
    for (size_t i = 0; !*is_utf8_ && i < record.fields.size(); ++i) {
      if (!is_utf8(record.fields[i].text())) return in_field(i, encoding_fault(record.fields[i].text(), encoding_));
    }
    if (fits(record)) return std::nullopt;
    return wrong_width(record);
  }

  DataFault describe_flaw(const Record& record) const {
    if (record.flaw == Flaw::kTooManyFields) return too_many_columns();
    const bool unclosed = record.flaw == Flaw::kUnclosedQuote;
    const std::string_view raw = record.fields[record.flawed_field].text();
    if (record.flaw == Flaw::kEscapeIsNotText) {
      return in_field(record.flawed_field, {.problem = "has escapes for bytes that are not UTF-8",
                                            .remedy = "Have it exported as UTF-8, with a backslash written twice",
                                            .value = std::string(raw)});
    }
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
    } else if (head_.dialect.quote && record.raw.find(head_.dialect.whole_delimiter() + ' ' + *head_.dialect.quote) !=
                                          std::string_view::npos) {
      remedy += ", or set trim: true if spaces come before the quotes";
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
  const Footer& footer_;
  Tokenizer tokenizer_;
  std::optional<bool> is_utf8_;
  Totals totals_;
};

class CsvTable : public Table {
 public:
  explicit CsvTable(const TableRequest& request)
      : source_(request), head_(read_head(source_, request)), footer_(request, request.reading.layout.skip_footer) {}

  std::unique_ptr<Part> next_part() override {
    auto chunk = source_.next_chunk([this](std::string_view text, bool at_end) {
      const size_t more = footer_.refuses_totals() && !at_end ? kLastRows : 0;
      const Tail tail = last_records(text, at_end, head_.dialect, footer_.left_out(), more);
      return footer_.cut(text, at_end, tail, [&](std::string_view last) { return fields_of(last, head_.dialect); });
    });
    return chunk ? std::make_unique<CsvPart>(std::move(*chunk), head_, source_.encoding(), footer_) : nullptr;
  }

  const std::vector<std::string>& column_names() const override { return head_.columns.names; }
  double fraction_read() const override { return source_.fraction_read(); }
  int64_t lines_before() const override { return head_.lines; }
  bool suggests_decimal_comma() const override { return head_.dialect.whole_delimiter() == ";"; }
  std::vector<std::string> warnings() const override { return head_.columns.warnings; }
  std::vector<std::string> undeclared_columns() const override { return head_.columns.undeclared; }

 private:
  TextSource source_;
  CsvHead head_;
  Footer footer_;
};

}  // namespace

std::unique_ptr<Table> open_csv(const TableRequest& request) { return std::make_unique<CsvTable>(request); }

}  // namespace filedge::format
