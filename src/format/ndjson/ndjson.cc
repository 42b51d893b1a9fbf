#include "format/ndjson/ndjson.h"

#include <unordered_set>

#include "base/text.h"
#include "format/layout.h"
#include "format/limits.h"
#include "format/ndjson/json_source.h"
#include "format/ndjson/line_shape.h"
#include "format/table.h"
#include "format/text/encoding.h"

namespace filedge::format {
namespace {

std::optional<JsonChunk> next_chunk(JsonSource& source, int64_t lines_before) {
  try {
    return source.next();
  } catch (const DataError& error) {
    DataFault fault = error.fault();
    if (fault.line > 0) fault.line += lines_before;
    throw DataError(std::move(fault));
  }
}

std::vector<std::string> discover_keys(const TableRequest& request) {
  JsonSource source(request);
  JsonParser parser;
  std::vector<std::string> keys;
  std::unordered_set<std::string> seen;
  int64_t left = request.records_to_name;
  const auto add_keys = [&](std::string_view record) {
    if (is_blank_line(record) || left-- <= 0) return;
    parser.for_each_key(record, [&](std::string_view key) {
      if (seen.emplace(key).second) keys.emplace_back(key);
      if (keys.size() > kMostColumns) throw DataError(too_many_columns());
    });
  };
  for (int64_t lines_before = 0; left > 0;) {
    auto chunk = next_chunk(source, lines_before);
    if (!chunk) break;
    for (const JsonRecord& record : chunk->take_records(lines_before)) add_keys(record.text);
    LineReader lines(chunk->lines());
    for (auto line = lines.next(); line && left > 0; line = lines.next()) {
      const std::vector<std::string_view> objects = objects_in(*line);
      if (objects.empty()) add_keys(without_mark(*line));
      for (const std::string_view object : objects) add_keys(object);
    }
    lines_before += lines.count();
  }
  return keys;
}

class NdjsonPart : public Part {
 public:
  NdjsonPart(JsonChunk chunk, KeyPaths& paths, const pipeline::Reading& reading, const std::string& encoding)
      : json_(std::move(chunk)),
        chunk_(json_.chunk()),
        paths_(paths),
        reading_(reading),
        encoding_(encoding),
        lines_(json_.lines()) {}

  bool read(CellBlock& block) override {
    if (!std::exchange(has_started_, true)) {
      uses_shapes_ = is_utf8(chunk_.text);
      queue_ = json_.take_records(breaks_);
    }
    block.padded = true;
    while (!block.full()) {
      if (next_in_queue_ < queue_.size()) [[unlikely]] {
        read_queued(block);
      } else if (lines_.rest().empty()) {
        break;
      } else if (const char* end = match_shape(lines_.rest(), block)) {
        const std::string_view line(&lines_.rest().front(), end);
        lines_.pass_line_that_ends_at(end);
        block.add_row(lines_.count(), line);
      } else {
        const std::string_view line = without_mark(*lines_.next());
        if (!is_blank_line(line)) parse({line, lines_.count()}, block);
      }
    }
    return block.rows() > 0;
  }

  int64_t lines() const override { return lines_.count() + breaks_; }
  int64_t count_lines() const override {
    return json_.lines().empty() ? count_line_breaks(chunk_.text) : LineReader(chunk_.text).count_to_end();
  }
  double share_of_file() const override { return chunk_.share_of_file; }
  size_t memory_bytes() const override { return chunk_.text.size(); }

 private:
  // Fills the block's next row, and returns the end of the line, if it has a known shape.
  const char* match_shape(std::string_view text, CellBlock& block) {
    for (const LineShape& shape : shapes_) {
      if (const char* end = shape.match(text, parser_, block, block.rows())) return end;
    }
    return nullptr;
  }

  void read_queued(CellBlock& block) {
    const JsonRecord record = queue_[next_in_queue_++];
    if (match_shape(record.text, block) == nullptr) return parse(record, block);
    block.add_row(record.line, record.text);
  }

  void parse(JsonRecord record, CellBlock& block) {
    const JsonFlaw flaw = parser_.read_record(record.text, paths_, block);
    if (flaw == JsonFlaw::kNone) {
      fill_row(block, block.add_row(record.line, as_valid_json(record.text, block)));
      if (uses_shapes_) learn_shape(record.text);
    } else if (const auto objects = objects_in(record.text); !objects.empty()) {
      queue_.clear();
      next_in_queue_ = 0;
      for (const std::string_view object : objects) queue_.push_back({object, record.line});
    } else {
      block.refuse(block.add_row(record.line, record.text), describe(flaw, record.text));
    }
  }

  void learn_shape(std::string_view line) {
    constexpr size_t kMostShapes = 8;
    constexpr int64_t kPatience = 32;
    ++parsed_lines_;
    uses_shapes_ =
        parsed_lines_ < kPatience || parsed_lines_ * 2 < lines_.count() + static_cast<int64_t>(next_in_queue_);
    if (!uses_shapes_) shapes_.clear();
    if (!uses_shapes_ || shapes_.size() == kMostShapes || line.size() > JsonParser::kLongestListedRecord) return;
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
    if (line == "{") return "Write every object on one line, as the first is; `jq -c .` does so";
    if (!line.starts_with('{')) return "Write one object per line, or one array of objects; or correct format:";
    const bool ends_file = !json_.lines().empty() && &line.back() == &chunk_.text.back();
    if (ends_file && !line.ends_with('}') && !line.ends_with(',')) {
      return "The File seems cut short; have it sent again";
    }
    return "Mend it; JSON has no NaN, comments, single quotes, raw tabs in strings or commas at the end";
  }

  JsonChunk json_;
  const Chunk& chunk_;
  KeyPaths& paths_;
  const pipeline::Reading& reading_;
  const std::string& encoding_;
  LineReader lines_;
  std::vector<JsonRecord> queue_;  // records that are not lines of their own
  size_t next_in_queue_ = 0;
  int64_t breaks_ = 0;
  bool has_started_ = false;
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
    auto chunk = source_.next();
    return chunk ? std::make_unique<NdjsonPart>(std::move(*chunk), paths_, reading_, source_.text().encoding())
                 : nullptr;
  }

  const std::vector<std::string>& column_names() const override { return names_; }
  double fraction_read() const override { return source_.text().fraction_read(); }
  std::vector<std::string> undeclared_columns() const override { return paths_.undeclared(); }

 private:
  const pipeline::Reading& reading_;
  JsonSource source_;
  std::vector<std::string> names_;
  KeyPaths paths_;
};

std::unique_ptr<Table> open_ndjson(const TableRequest& request) { return std::make_unique<NdjsonTable>(request); }

constexpr std::string_view kExtensions[] = {".ndjson", ".jsonl"};

}  // namespace

constinit const Format kNdjson{
    .name = "ndjson", .extensions = kExtensions, .open = open_ndjson, .is_text = true, .has_nested_values = true};

}  // namespace filedge::format
