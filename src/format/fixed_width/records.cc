#include "format/fixed_width/records.h"

#include <fmt/format.h>

#include <deque>

namespace filedge::format {
namespace {

using pipeline::Column;

// As many bytes as that many positions can take, and a line end.
size_t most_bytes(size_t positions) { return positions * 4 + 8; }

bool is_only_space(std::string_view text) { return text.find_first_not_of(" \t\r\n\x1A") == std::string_view::npos; }

// In EBCDIC, a packed number between the columns can hold the bytes of a line end.
bool has_line_ends(std::string_view head, const Framing& framing) {
  Ruler ruler = framing.ruler();
  ruler.start(head, false);
  const std::string_view record = ruler.take_until(framing.length);
  const std::string_view rest = head.substr(record.size());
  const bool is_followed_by_one = !rest.empty() && is_line_break(rest[0]);
  if (!is_ebcdic(framing.encoding)) return is_followed_by_one || record.find_first_of("\r\n") != std::string_view::npos;
  if (!is_followed_by_one || is_line_break(record[0])) return false;
  // The second line must end in time, too. Only the last may lack an end, and then it is longer than a record's rest.
  ruler.start(rest, false);
  const std::string_view second = ruler.take_until(framing.length + 2);
  ruler.start(rest, false);
  const bool is_one_record =
      ruler.take_until(framing.length).size() == rest.size() && ruler.position() == framing.length;
  return second.find_first_of("\r\n", 1) != std::string_view::npos || (second.size() == rest.size() && !is_one_record);
}

// For each column, whether it has digits (1) and other characters (2).
std::vector<int> look_of(std::string_view record, const Framing& framing) {
  std::vector<int> look;
  Ruler ruler = framing.ruler();
  for (const Column& column : framing.reading.columns) {
    if (column.width == 0) continue;
    ruler.start(record, is_ascii(record));
    ruler.take_until(column.start - 1);
    int& kinds = look.emplace_back();
    for (const char c : ruler.take_until(column.start - 1 + column.width)) {
      if (c != ' ' && c != '-') kinds |= c >= '0' && c <= '9' ? 1 : 2;
    }
  }
  return look;
}

// Whether the line divides evenly into records, of which the first two look alike.
bool divides_into_records(std::string_view line, size_t width, const Framing& framing) {
  Ruler ruler = framing.ruler();
  ruler.start(line, is_ascii(line));
  ruler.take_until(SIZE_MAX);
  const size_t size = ruler.position();
  constexpr size_t kMostUndeclared = 4'096;
  for (size_t length = std::max<size_t>(width, 1); length <= std::min(size / 2, width + kMostUndeclared); ++length) {
    if (size % length != 0) continue;
    ruler.start(line, false);
    const std::vector<int> first = look_of(ruler.take_until(length), framing);
    const std::vector<int> second = look_of(ruler.take_until(2 * length), framing);
    const auto agree = [](int one, int other) { return one == 0 || other == 0 || (one & other) != 0; };
    if (std::ranges::equal(first, second, agree) && std::ranges::any_of(second, std::identity())) return true;
  }
  return false;
}

// A File's only line may have more than the columns take, but then so has a File without line ends.
void refuse_run_on_line(TextSource& source, const Framing& framing, int64_t lines_before) {
  constexpr size_t kLookAhead = 4'096;
  const size_t size = LineReader(source.peek_lines(kLookAhead)).next().value_or("").size();
  const std::string_view head = source.peek(size + kLookAhead);
  const size_t footer = framing.reading.fixed_width.skip_footer.value_or(0) + (framing.reading.trailer ? 1 : 0);
  const std::string_view rest = head.substr(size);
  if (rest.size() >= kLookAhead || last_lines(rest, true, footer + 1).records.size() > footer) return;

  size_t width = 0;
  for (const Column& column : framing.reading.columns) {
    if (column.width > 0) width = std::max<size_t>(width, column.start + column.width - 1);
  }
  const std::string_view line = head.substr(0, size);
  Ruler ruler = framing.ruler();
  ruler.start(line, is_ascii(line));
  ruler.take_until(width);
  if (is_only_space(ruler.take_until(SIZE_MAX))) return;
  const bool is_title = lines_before < framing.reading.fixed_width.skip_rows && ruler.position() < 2 * width;
  if (is_title || (head.size() > size && !divides_into_records(line, width, framing))) return;
  throw DataError({.problem = fmt::format("the File's only row runs to position {}, and the columns end at {}, so it "
                                          "may be many records without line ends",
                                          ruler.position(), width),
                   .remedy = "Set fixed_width: {record_length: ...} to the length of one record",
                   .line = lines_before + 1});
}

// Passes over the records that skip_rows counts.
void skip_head(TextSource& source, Framing& framing) {
  constexpr int64_t kMostKept = 16;
  for (int64_t left = framing.reading.fixed_width.skip_rows; left > 0; --left) {
    const std::string_view text = framing.length > 0 ? source.peek(most_bytes(framing.length)) : source.peek_lines(256);
    LineReader lines(text);
    const auto record = framing.length > 0 ? RecordReader(text, framing).next_piece() : lines.next();
    if (!record) return;
    if (left <= kMostKept) framing.head.emplace_back(without_mark(*record));
    source.skip(framing.length > 0 ? &record->back() + 1 - text.data() : lines.offset());
  }
}

}  // namespace

Framing find_framing(TextSource& source, const pipeline::Reading& reading) {
  const pipeline::FixedWidthOptions& options = reading.fixed_width;
  Framing framing{reading, source.encoding(), static_cast<size_t>(options.record_length.value_or(0)), {}};
  if (framing.length > 0 && has_line_ends(source.peek(2 * most_bytes(framing.length)), framing)) framing.length = 0;
  if (!options.record_length) refuse_run_on_line(source, framing, 0);
  skip_head(source, framing);
  if (!options.record_length && options.skip_rows > 0) refuse_run_on_line(source, framing, options.skip_rows);
  return framing;
}

std::optional<std::string_view> RecordReader::next_piece() {
  const std::string_view text = without_mark(rest_);
  if (text.empty()) return std::nullopt;
  ruler_.start(text, is_ascii(text.substr(0, length_)));
  const std::string_view piece = ruler_.take_until(length_);
  rest_ = text.substr(piece.size());
  ++pieces_;
  // A line end may still close the File.
  return is_cut() && is_only_space(piece) ? std::nullopt : std::optional(piece);
}

Tail last_records(std::string_view text, bool at_end, const Framing& framing, size_t count) {
  if (framing.length == 0) return last_lines(text, at_end, count);
  RecordReader reader(text, framing);
  std::deque<std::string_view> last;
  size_t end = 0;
  while (const auto piece = reader.next_piece()) {
    const size_t piece_end = &piece->back() + 1 - text.data();
    if (!at_end && piece_end == text.size()) break;  // its last character may be cut
    end = piece_end;
    if (!is_blank_line(*piece)) last.push_back(*piece);
    if (last.size() > count) last.pop_front();
  }
  return {{last.begin(), last.end()}, end};
}

}  // namespace filedge::format
