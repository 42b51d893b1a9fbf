#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "format/fixed_width/fixed_width.h"
#include "format/fixed_width/records.h"
#include "format/footer.h"
#include "format/layout.h"

namespace filedge::format {
namespace {

using pipeline::Column;

struct Layout {
  Framing framing;
  Footer footer;
  std::vector<size_t> left_to_right;
  bool allows_line_breaks = false;  // as bytes within a record
};

// Which are its label, if it is a total.
std::string_view leading_words(std::string_view record) {
  record = trim_spaces(without_mark(record));
  return record.substr(0, std::min(record.find_first_of("0123456789"), record.find("  ")));
}

class FixedWidthPart : public Part {
 public:
  FixedWidthPart(Chunk chunk, const Layout& layout)
      : chunk_(std::move(chunk)),
        layout_(layout),
        reading_(layout.framing.reading),
        records_(chunk_.text, layout.framing),
        ruler_(layout.framing.ruler()) {}

  bool read(CellBlock& block) override {
    if (records_.count() == 0 && chunk_.is_last && layout_.footer.refuses_totals()) {
      totals_ = Footer::totals_in(last_records(chunk_.text, true, layout_.framing, kLastRows),
                                  [](std::string_view record) { return LastRow{std::string(leading_words(record))}; });
    }
    block.padded = true;
    while (!block.full()) {
      const auto record = records_.next();
      if (!record) break;
      const std::string_view line = without_mark(*record);
      if (std::ranges::count(layout_.framing.head, line) > 0) continue;
      if (reading_.fixed_width.record_types && !is_of_type_to_load(line)) continue;
      const size_t row = block.add_row(records_.count(), line);
      auto fault = find_total(line);
      if (!fault && layout_.framing.length > 0) check_piece(line);
      if (!fault) fault = slice(line, block, row);
      if (fault) block.refuse(row, std::move(*fault));
    }
    return block.rows() > 0;
  }

  int64_t lines() const override { return records_.count(); }
  int64_t count_lines() const override {
    RecordReader records(chunk_.text, layout_.framing);
    while (records.next()) continue;
    return records.count();
  }
  double share_of_file() const override { return chunk_.share_of_file; }
  size_t memory_bytes() const override { return chunk_.text.size(); }

 private:
  // No bad row, which quarantine could take: an unknown record may change the meaning of those around it.
  bool is_of_type_to_load(std::string_view line) {
    const pipeline::RecordTypes& types = *reading_.fixed_width.record_types;
    ruler_.start(line, is_ascii(line));
    ruler_.take_until(types.start - 1);
    const std::string_view type = trim_spaces(ruler_.take_until(types.start - 1 + types.width));
    if (std::ranges::count(types.to_load, type) > 0) return true;
    if (layout_.framing.length > 0) check_piece(line);
    if (std::ranges::count(types.to_skip, type) > 0) return false;
    throw DataError({.problem = fmt::format(
                         "has a type at position {} that is none of {}", types.start,
                         list_names(types.to_load) + (types.to_skip.empty() ? "" : ", ") + list_names(types.to_skip)),
                     .remedy = "Have the File sent again, or add the type to load or skip under record_type:",
                     .line = records_.count(),
                     .value = std::string(line)});
  }

  std::optional<DataFault> find_total(std::string_view line) const {
    if (totals_.include(line)) return layout_.footer.total_fault(leading_words(line), totals_.rows);
    if (!may_start_subtotal(line)) return std::nullopt;
    return layout_.footer.find_subtotal(leading_words(line));
  }

  // A wrong length misplaces every later record too.
  void check_piece(std::string_view piece) const {
    const bool has_break = !layout_.allows_line_breaks && piece.find_first_of("\r\n") != std::string_view::npos;
    if (!records_.is_cut() && !has_break) return;
    throw DataError({.problem = has_break ? "has a line end inside it" : "is shorter than the record_length",
                     .remedy = has_break ? "Check record_length"
                                         : "Check record_length; if the File was cut short, have it sent again",
                     .line = records_.count(),
                     .value = std::string(piece)});
  }

  std::optional<DataFault> slice(std::string_view line, CellBlock& block, size_t row) {
    const bool ascii = is_ascii(line);
    if (!ascii && !is_utf8(line)) return encoding_fault(line, layout_.framing.encoding);
    ruler_.start(line, ascii);
    for (const size_t index : layout_.left_to_right) {
      const Column& column = reading_.columns[index];
      if (column.width == 0) {
        block.at(row, index) = Cell::absent();
        continue;
      }
      const size_t first = column.start - 1;
      const size_t end = first + column.width;
      ruler_.take_until(first);
      if (ruler_.position() > first) return split_character(column, line);
      const std::string_view text = trim_spaces(ruler_.take_until(end));
      if (ruler_.position() > end) return split_character(column, line);
      if (ruler_.position() < end) {
        const bool is_before = ruler_.position() <= first;
        if (is_before ? column.required : column.type.id != pipeline::TypeId::kString) {
          return ends_early(column, line, is_before);
        }
      }
      block.at(row, index) = Cell::of_text(text);
    }
    const std::optional<int64_t> length = reading_.fixed_width.record_length;
    if (!length) return std::nullopt;
    ruler_.take_until(std::max<size_t>(*length, ruler_.position()));
    if (is_blank_line(ruler_.take_until(SIZE_MAX))) return std::nullopt;
    return DataFault{.problem = "is longer than the record_length",
                     .remedy = "Check record_length; a File has a line end after every record, or after none",
                     .value = std::string(line)};
  }

  static DataFault split_character(const Column& column, std::string_view line) {
    return {.problem = "has a character across the edge of this column",
            .remedy = "Check start and width, or count characters with fixed_width: {unit: characters}",
            .column = column.source,
            .value = std::string(line)};
  }

  DataFault ends_early(const Column& column, std::string_view line, bool is_before) const {
    std::string remedy = "Check start and width";
    if (!is_ascii(line) && !reading_.fixed_width.counts_bytes) {
      remedy += "; if they count bytes, set fixed_width: {unit: bytes}";
    } else {
      remedy += "; if this line is not data, set trailer, or skip_rows or skip_footer in a fixed_width: block";
    }
    return {.problem = fmt::format("ends at position {}, {} this column, which runs from {} to {}", ruler_.position(),
                                   is_before ? "before" : "inside", column.start, column.start + column.width - 1),
            .remedy = std::move(remedy),
            .column = column.source,
            .value = std::string(line)};
  }

  Chunk chunk_;
  const Layout& layout_;
  const pipeline::Reading& reading_;
  RecordReader records_;
  Ruler ruler_;
  Totals totals_;
};

class FixedWidthTable : public Table {
 public:
  explicit FixedWidthTable(const TableRequest& request)
      : source_(request),
        layout_{find_framing(source_, request.reading), Footer(request, request.reading.fixed_width.skip_footer),
                std::vector<size_t>(request.reading.columns.size()), is_ebcdic(source_.encoding())},
        names_(map_nothing(request.reading).names) {
    std::iota(layout_.left_to_right.begin(), layout_.left_to_right.end(), 0);
    std::ranges::sort(layout_.left_to_right, {}, [&](size_t i) { return request.reading.columns[i].start; });
  }

  std::unique_ptr<Part> next_part() override {
    auto chunk = source_.next_chunk([this](std::string_view text, bool at_end) {
      return layout_.footer.cut(text, at_end, last_records(text, at_end, layout_.framing, layout_.footer.kept_back()));
    });
    return chunk ? std::make_unique<FixedWidthPart>(std::move(*chunk), layout_) : nullptr;
  }

  const std::vector<std::string>& column_names() const override { return names_; }
  double fraction_read() const override { return source_.fraction_read(); }
  int64_t lines_before() const override { return layout_.framing.reading.fixed_width.skip_rows; }

 private:
  TextSource source_;
  Layout layout_;
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<Table> open_fixed_width(const TableRequest& request) {
  if (request.reading.columns.empty()) {
    throw ConfigError("a fixed-width File does not name its columns. Pass --config with their start and width.");
  }
  return std::make_unique<FixedWidthTable>(request);
}

}  // namespace filedge::format
