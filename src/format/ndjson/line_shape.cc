#include "format/ndjson/line_shape.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "format/ndjson/json_text.h"
#include "format/text/lines.h"

namespace filedge::format {
namespace {

uint64_t load_word(const char* at) {
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// The first quote, backslash or control character, which may lie past `end` if there is none before it.
const char* find_string_stop(const char* at, const char* end) {
  using Bytes = unsigned char __attribute__((vector_size(16)));
  for (; at < end; at += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, at, sizeof bytes);
    if (const int first = first_set_byte((bytes == '"') | (bytes == '\\') | (bytes < ' ')); first < 16)
      return at + first;
  }
  return at;
}

// Each of these reads the scalar at `at`, and returns its end, or null to leave the line to the parser.

[[gnu::noinline]] const char* read_escaped_string(const char* at, const char* end, JsonParser& parser, CellBlock& block,
                                                  Cell& cell) {
  const char* stop = find_string_stop(at + 1, end);
  while (stop < end && *stop == '\\') stop = find_string_stop(stop + 2, end);
  if (stop >= end || *stop != '"') return nullptr;
  const auto text = parser.unescape({at, stop + 1});
  if (!text) return nullptr;
  cell = Cell::of_text(block.keep(*text), CellKind::kJsonString);
  return stop + 1;
}

const char* read_scalar(const char* at, const char* end, JsonParser& parser, CellBlock& block, Cell& cell) {
  if (*at == '"') {
    const char* stop = find_string_stop(at + 1, end);
    if (stop >= end || *stop != '"') return read_escaped_string(at, end, parser, block, cell);
    cell.set_text(at + 1, stop - at - 1, CellKind::kJsonString);
    return stop + 1;
  }
  if (*at <= '9') {
    const char* stop = pass_json_number(at, end);
    if (stop != nullptr) cell.set_text(at, stop - at, CellKind::kNumber);
    return stop;
  }
  if (std::memcmp(at, "null", 4) == 0) {
    cell.set_text(at, 0, CellKind::kNull);
    return at + 4;
  }
  const bool is_true = std::memcmp(at, "true", 4) == 0;
  cell.set_text(nullptr, 0, CellKind::kBoolean);
  cell.integer = is_true ? 1 : 0;
  if (is_true) return at + 4;
  return std::memcmp(at, "false", 5) == 0 ? at + 5 : nullptr;
}

}  // namespace

LineShape::Literal::Literal(std::string_view text) : text_(text) {
  const size_t size = std::min(text.size(), sizeof words_);
  std::memcpy(words_, text_.data(), size);
  std::memset(masks_, 0xFF, size);
}

inline const char* LineShape::Literal::pass(const char* at, const char* end) const {
  if (end - at < std::ssize(text_)) return nullptr;
  if ((load_word(at) & masks_[0]) != words_[0] || (load_word(at + 8) & masks_[1]) != words_[1]) return nullptr;
  if (text_.size() > sizeof words_ && std::memcmp(at, text_.data(), text_.size()) != 0) return nullptr;
  return at + text_.size();
}

std::optional<LineShape> LineShape::learn(std::string_view line, const JsonParser& parser, const KeyPaths& paths) {
  std::vector<std::optional<size_t>> column_of_path(paths.paths().size());
  std::vector<size_t> absent_columns;
  std::vector<JsonParser::Scalar> values;
  for (size_t column = 0; column < paths.columns().size(); ++column) {
    const size_t path = parser.first_found(paths.columns()[column]);
    const JsonParser::Found& found = parser.found()[path];
    const CellKind kind = found.cell.kind;
    if (column_of_path[path] || (kind == CellKind::kJson && found.token != found.cell.text())) return std::nullopt;
    if (kind == CellKind::kJson) values.push_back({found.token, path});
    column_of_path[path] = column;
    if (kind == CellKind::kAbsent) absent_columns.push_back(column);
  }

  std::vector<Step> steps;
  const char* from = &line.front();
  values.insert(values.end(), parser.scalars().begin(), parser.scalars().end());
  std::ranges::sort(values, {}, [](const JsonParser::Scalar& value) { return &value.token.front(); });
  for (const auto& [token, path] : values) {
    const std::optional<size_t> column = path ? column_of_path[*path] : std::nullopt;
    const char* start = &token.front();
    if (start < from) {
      if (column) return std::nullopt;
      continue;
    }
    const size_t nested_bytes = *start == '{' || *start == '[' ? token.size() : 0;
    steps.push_back({Literal({from, start + nested_bytes}), column, nested_bytes});
    from = start + token.size();
  }
  return LineShape(std::move(steps), Literal({from, &line.back() + 1}), std::move(absent_columns));
}

const char* LineShape::match(std::string_view text, JsonParser& parser, CellBlock& block, size_t row) const {
  const char* at = &text.front();
  const char* const end = at + text.size();
  Cell* const cells = block.first_of_row(row);
  const size_t stride = block.capacity();
  Cell unwanted;
  for (const Step& step : steps_) {
    at = step.before.pass(at, end);
    if (at == nullptr || at == end) return nullptr;
    if (step.nested_bytes > 0) [[unlikely]] {
      cells[*step.column * stride].set_text(at - step.nested_bytes, step.nested_bytes, CellKind::kJson);
      continue;
    }
    at = read_scalar(at, end, parser, block, step.column ? cells[*step.column * stride] : unwanted);
    if (at == nullptr) return nullptr;
  }
  at = closing_.pass(at, end);
  if (at == nullptr || (at != end && !is_line_break(*at))) return nullptr;
  for (const size_t column : absent_columns_) cells[column * stride] = Cell::absent();
  return at;
}

}  // namespace filedge::format
