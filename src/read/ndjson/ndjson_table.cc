#include "read/ndjson/ndjson_table.h"

#include <fmt/format.h>

#include <unordered_set>

#include "base/text.h"
#include "read/layout.h"
#include "read/limits.h"
#include "read/ndjson/line_shape.h"
#include "read/text/encoding.h"
#include "read/text/lines.h"
#include "read/text/text_source.h"

namespace filedge::read {
namespace {

std::optional<Chunk> next_lines(TextSource& source) {
  return source.next_chunk([](std::string_view text, bool at_end) { return cut_lines(text, at_end, 0); });
}

// Files that were joined end to end keep their byte order marks.
std::string_view without_mark(std::string_view line) { return line.substr(line.starts_with("\uFEFF") ? 3 : 0); }

std::vector<std::string> discover_keys(const TableRequest& request) {
  TextSource source(request);
  JsonParser parser;
  std::vector<std::string> keys;
  std::unordered_set<std::string> seen;
  for (int64_t left = request.records_to_name; left > 0;) {
    const auto chunk = next_lines(source);
    if (!chunk) break;
    LineReader lines(chunk->text);
    for (auto line = lines.next(); line && left > 0; line = lines.next()) {
      if (is_blank_line(*line)) continue;
      --left;
      parser.for_each_key(without_mark(*line), [&](std::string_view key) {
        if (seen.emplace(key).second) keys.emplace_back(key);
        if (keys.size() > kMostColumns) throw DataError(too_many_columns());
      });
    }
  }
  return keys;
}

class NdjsonPart : public Part {
 public:
  NdjsonPart(Chunk chunk, KeyPaths& paths, const pipeline::Reading& reading, const std::string& encoding)
      : chunk_(std::move(chunk)),
        paths_(paths),
        reading_(reading),
        encoding_(encoding),
        lines_(chunk_.text) {}

  bool read(CellBlock& block) override {
    if (lines_.count() == 0) uses_shapes_ = is_utf8(chunk_.text);
    block.padded = true;
    while (!block.full() && !lines_.rest().empty()) {
      if (!uses_shapes_ || !read_by_shape(block)) parse_line(block);
    }
    return block.rows() > 0;
  }

  int64_t lines() const override { return lines_.count(); }
  double share_of_file() const override { return chunk_.share_of_file; }
  size_t memory_bytes() const override { return chunk_.text.size(); }

 private:
  bool read_by_shape(CellBlock& block) {
    for (const LineShape& shape : shapes_) {
      if (const char* end = shape.match(lines_.rest(), parser_, block, block.rows())) {
        const std::string_view line(&lines_.rest().front(), end);
        lines_.pass_line_that_ends_at(end);
        block.add_row(lines_.count(), line);
        return true;
      }
    }
    return false;
  }

  void parse_line(CellBlock& block) {
    const std::string_view line = without_mark(*lines_.next());
    if (is_blank_line(line)) return;
    if (const JsonFlaw flaw = parser_.read_record(line, paths_, block); flaw != JsonFlaw::kNone) {
      return block.refuse(block.add_row(lines_.count(), line), describe(flaw, line));
    }
    fill_row(block, block.add_row(lines_.count(), as_valid_json(line, block)));
    if (uses_shapes_) learn_shape(line);
  }

  void learn_shape(std::string_view line) {
    constexpr size_t kMostShapes = 4;
    constexpr int64_t kPatience = 32;
    ++parsed_lines_;
    uses_shapes_ = parsed_lines_ < kPatience || parsed_lines_ * 2 < lines_.count();
    if (shapes_.size() == kMostShapes || line.size() > JsonParser::kLongestListedRecord) return;
    if (auto shape = LineShape::learn(line, parser_, paths_)) shapes_.push_back(std::move(*shape));
  }

  // With NaN and the infinities in quotes, since a bad row's text goes into a sidecar.
  std::string_view as_valid_json(std::string_view record, CellBlock& block) const {
    if (parser_.non_finite_tokens().empty()) return record;
    std::string text;
    const char* from = &record.front();
    for (const std::string_view token : parser_.non_finite_tokens()) {
      text.append(from, &token.front()).append("\"").append(token).append("\"");
      from = &token.back() + 1;
    }
    return block.keep(text.append(from, &record.back() + 1));
  }

  void fill_row(CellBlock& block, size_t row) const {
    const std::vector<JsonParser::Found>& found = parser_.found();
    for (size_t i = 0; i < block.width(); ++i) {
      Cell& cell = block.at(row, i) = found[parser_.first_found(paths_.columns()[i])].cell;
      if (cell.kind != CellKind::kError) continue;
      // Elsewhere NaN most likely means no value, which null_values has to say.
      const bool is_float =
          reading_.columns.empty() ? cell.text() != "NaN" : reading_.columns[i].type.id == pipeline::TypeId::kFloat;
      if (is_float) cell.kind = CellKind::kText;
    }
  }

  DataFault describe(JsonFlaw flaw, std::string_view line) const {
    if (flaw == JsonFlaw::kDoubtfulKey) {
      return {.problem = "has this key only in another spelling, and in two ways or like that of another column",
              .remedy = "Make source: spell the key exactly as the File does",
              .column = paths_.paths()[parser_.flawed_path()].name,
              .value = std::string(line)};
    }
    if (flaw == JsonFlaw::kRepeatedKey || flaw == JsonFlaw::kHalfCharacter) {
      const bool repeated = flaw == JsonFlaw::kRepeatedKey;
      return {.problem = repeated ? "has this key twice" : "has half of a character, a lone \\uD800 to \\uDFFF escape",
              .remedy =
                  repeated ? "Have the producer write each key once" : "Have the producer cut text between characters",
              .column = paths_.paths()[parser_.flawed_path()].name,
              .value = std::string(line)};
    }
    if (!is_utf8(line) || line.substr(0, 2).find('\0') != std::string_view::npos)
      return encoding_fault(line, encoding_);
    if (flaw == JsonFlaw::kTooDeep) {
      return {.problem = "is nested deeper than the limit of 1,024",
              .remedy = "Have the producer flatten it",
              .value = std::string(line)};
    }
    return {.problem = "is not one valid JSON object", .remedy = remedy_for(trim(line)), .value = std::string(line)};
  }

  std::string remedy_for(std::string_view line) const {
    if (line.starts_with('[')) return "Write one object per line, as `jq -c '.[]'` does with an array";
    if (line == "{") return "Write each object on one line, as `jq -c .` does";
    if (!line.starts_with('{')) return "Write one object per line, or correct format:";
    if (!line.ends_with('}') && !line.ends_with(',') && lines_.rest().empty() && !is_line_break(chunk_.text.back())) {
      return "The File seems cut short; have it sent again";
    }
    return "Mend the line; JSON has no NaN, comments, single quotes, raw tabs in strings or commas at the end";
  }

  Chunk chunk_;
  KeyPaths& paths_;
  const pipeline::Reading& reading_;
  const std::string& encoding_;
  LineReader lines_;
  JsonParser parser_;
  std::vector<LineShape> shapes_;
  bool uses_shapes_ = false;
  int64_t parsed_lines_ = 0;
};

class NdjsonTable : public Table {
 public:
  explicit NdjsonTable(const TableRequest& request)
      : reading_(request.reading),
        source_(request),
        names_(reading_.columns.empty() ? discover_keys(request) : map_nothing(reading_).names),
        paths_(reading_.columns.empty() ? KeyPaths(names_) : KeyPaths(reading_.columns)) {}

  std::unique_ptr<Part> next_part() override {
    auto chunk = next_lines(source_);
    return chunk ? std::make_unique<NdjsonPart>(std::move(*chunk), paths_, reading_, source_.encoding()) : nullptr;
  }

  const std::vector<std::string>& column_names() const override { return names_; }
  double fraction_read() const override { return source_.fraction_read(); }
  std::vector<std::string> undeclared_columns() const override { return paths_.undeclared(); }

 private:
  const pipeline::Reading& reading_;
  TextSource source_;
  std::vector<std::string> names_;
  KeyPaths paths_;
};

}  // namespace

std::unique_ptr<Table> open_ndjson(const TableRequest& request) { return std::make_unique<NdjsonTable>(request); }

}  // namespace filedge::read
