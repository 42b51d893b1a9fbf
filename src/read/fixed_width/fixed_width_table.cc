#include "read/fixed_width/fixed_width_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "read/layout.h"
#include "read/text/encoding.h"
#include "read/text/lines.h"
#include "read/text/text_source.h"

namespace filedge::read {
namespace {

using pipeline::Column;

bool is_ascii(std::string_view text) {
  unsigned char any = 0;
  for (const unsigned char c : text) any |= c;
  return any < 0x80;
}

// Walks a line of UTF-8 by the positions of the layout: characters, or bytes as the File had them.
class Ruler {
 public:
  Ruler(bool counts_bytes, const std::string& encoding) : counts_bytes_(counts_bytes) {
    if (counts_bytes && encoding != kUtf8) widths_.emplace(encoding);
    ascii_is_narrow_ = width_of("a") == 1;
  }

  void start(std::string_view line, bool ascii) {
    rest_ = line;
    position_ = 0;
    one_byte_each_ = ascii && ascii_is_narrow_;
  }

  // The text up to `target`. Afterwards position() is lower if the line ends first, higher inside a character.
  std::string_view take_until(size_t target) {
    size_t bytes = 0;
    if (one_byte_each_) {
      bytes = std::min(target - position_, rest_.size());
      position_ += bytes;
    }
    while (position_ < target && bytes < rest_.size()) {
      const size_t size = std::max(std::countl_one(static_cast<unsigned char>(rest_[bytes])), 1);
      position_ += width_of(rest_.substr(bytes, size));
      bytes += size;
    }
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }

  size_t position() const { return position_; }

 private:
  size_t width_of(std::string_view character) {
    if (!counts_bytes_) return 1;
    return widths_ ? widths_->of(character) : character.size();
  }

  bool counts_bytes_;
  std::optional<EncodedWidths> widths_;
  bool ascii_is_narrow_ = true;
  bool one_byte_each_ = true;
  std::string_view rest_;
  size_t position_ = 0;
};

struct Layout {
  const pipeline::Reading& reading;
  const std::string& encoding;
  std::vector<size_t> left_to_right;
};

class FixedWidthPart : public Part {
 public:
  FixedWidthPart(Chunk chunk, const Layout& layout)
      : chunk_(std::move(chunk)),
        layout_(layout),
        lines_(chunk_.text),
        ruler_(layout.reading.fixed_width.counts_bytes, layout.encoding) {}

  bool read(CellBlock& block) override {
    block.padded = true;
    while (!block.full()) {
      const auto line = lines_.next();
      if (!line) break;
      if (is_blank_line(*line)) continue;
      const size_t row = block.add_row(lines_.count(), *line);
      if (auto fault = slice(*line, block, row)) block.refuse(row, std::move(*fault));
    }
    return block.rows() > 0;
  }

  Surroundings surroundings(const CellBlock& block, size_t row) const override {
    const Column& last = layout_.reading.columns[layout_.left_to_right.back()];
    Ruler ruler(layout_.reading.fixed_width.counts_bytes, layout_.encoding);
    ruler.start(block.text(row), is_ascii(block.text(row)));
    ruler.take_until(SIZE_MAX);
    std::vector<size_t> places;
    places.reserve(block.width());
    for (const Column& column : layout_.reading.columns) places.push_back(column.start);
    return {.places = std::move(places),
            .may_be_shifted = std::cmp_not_equal(ruler.position(), last.start + last.width - 1)};
  }

  int64_t lines() const override { return lines_.count(); }
  double share_of_file() const override { return chunk_.share_of_file; }
  size_t memory_bytes() const override { return chunk_.text.size(); }

 private:
  std::optional<DataFault> slice(std::string_view line, CellBlock& block, size_t row) {
    const bool ascii = is_ascii(line);
    if (!ascii && !is_utf8(line)) return encoding_fault(line, layout_.encoding);
    ruler_.start(line, ascii);
    for (const size_t index : layout_.left_to_right) {
      const Column& column = layout_.reading.columns[index];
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
    return std::nullopt;
  }

  static DataFault split_character(const Column& column, std::string_view line) {
    return {.problem = "has a character across the edge of this column",
            .remedy = "Check start and width, or count characters with fixed_width: {unit: characters}",
            .column = column.source,
            .value = std::string(line)};
  }

  DataFault ends_early(const Column& column, std::string_view line, bool is_before) const {
    std::string remedy = "Check start and width";
    if (!is_ascii(line) && !layout_.reading.fixed_width.counts_bytes) {
      remedy += "; if they count bytes, set fixed_width: {unit: bytes}";
    } else {
      remedy += "; if this line is not data, set skip_rows or skip_footer in a fixed_width: block";
    }
    return {.problem = fmt::format("ends at position {}, {} this column, which runs from {} to {}", ruler_.position(),
                                   is_before ? "before" : "inside", column.start, column.start + column.width - 1),
            .remedy = std::move(remedy),
            .column = column.source,
            .value = std::string(line)};
  }

  Chunk chunk_;
  const Layout& layout_;
  LineReader lines_;
  Ruler ruler_;
};

class FixedWidthTable : public Table {
 public:
  explicit FixedWidthTable(const TableRequest& request)
      : source_(request),
        layout_{request.reading, source_.encoding(), std::vector<size_t>(request.reading.columns.size())},
        names_(map_nothing(request.reading).names) {
    std::iota(layout_.left_to_right.begin(), layout_.left_to_right.end(), 0);
    std::ranges::sort(layout_.left_to_right, {}, [&](size_t i) { return request.reading.columns[i].start; });
    source_.skip_lines(options().skip_rows);
  }

  std::unique_ptr<Part> next_part() override {
    auto chunk = source_.next_chunk(
        [this](std::string_view text, bool at_end) { return cut_lines(text, at_end, options().skip_footer.value_or(0)); });
    return chunk ? std::make_unique<FixedWidthPart>(std::move(*chunk), layout_) : nullptr;
  }

  const std::vector<std::string>& column_names() const override { return names_; }
  double fraction_read() const override { return source_.fraction_read(); }
  int64_t lines_before() const override { return options().skip_rows; }

 private:
  const pipeline::FixedWidthOptions& options() const { return layout_.reading.fixed_width; }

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

}  // namespace filedge::read
