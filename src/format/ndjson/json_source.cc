#include "format/ndjson/json_source.h"

#include <algorithm>

#include "format/limits.h"

namespace filedge::format {
namespace {

// Finds where values end, by their brackets and quotes alone. The parser checks the rest.
class ValueScanner {
 public:
  // `text` must be padded.
  explicit ValueScanner(std::string_view text)
      : end_(text.data() + text.size()), marks_(text, {'"', '\\', '{', '}', '[', ']', '\n', '\r'}) {}

  // The end of the value at `at`. Null if the text ends first, or a line ends inside a string.
  const char* pass_value(const char* at) {
    if (*at != '{' && *at != '[' && *at != '"') {
      at = std::find_if(at, end_, [](char c) { return c == ',' || c == ']' || is_line_break(c); });
      return at == end_ ? nullptr : at;
    }
    size_t depth = 0;
    for (; at != end_; at = marks_.find(at + 1)) {
      if (*at == '"') at = find_closing_quote(at);
      if (at == nullptr) return nullptr;
      if (*at == '{' || *at == '[') ++depth;
      if (*at == '}' || *at == ']') --depth;
      if (depth == 0) return at + 1;
    }
    return nullptr;
  }

  const char* pass_space(const char* at) const {
    while (at != end_) {
      const char* after_mark = without_mark({at, end_}).data();
      if (after_mark == at && *at != ' ' && *at != '\t' && *at != '\x1A' && !is_line_break(*at)) break;
      at = std::max(after_mark, at + 1);
    }
    return at;
  }

  // Whether it has met a string in which a line ends, and one in which the text does.
  bool met_broken_string() const { return met_broken_string_; }
  bool ended_in_string() const { return ended_in_string_; }

 private:
  const char* find_closing_quote(const char* at) {
    for (at = marks_.find(at + 1); at != end_ && !is_line_break(*at); at = marks_.find(at + 1)) {
      if (*at == '"') return at;
      if (*at == '\\' && at + 1 != end_) ++at;
    }
    (at == end_ ? ended_in_string_ : met_broken_string_) = true;
    return nullptr;
  }

  const char* end_;
  ByteFinder<8> marks_;
  bool met_broken_string_ = false;
  bool ended_in_string_ = false;
};

// Nothing if it takes more text to tell. A damaged first line must not make the others look like its continuation.
std::optional<bool> starts_with_lines(std::string_view text) {
  const char* const end = text.end();
  ValueScanner whole(text);
  const char* start = whole.pass_space(text.begin());
  if (start == end) return std::nullopt;
  if (*start == '[') {
    const char* next = whole.pass_space(start + 1);
    return next == end ? std::nullopt : std::optional(*next != '{' && *next != ']');
  }
  if (*start != '{') return true;
  const char* line_end = std::find_if(start, end, is_line_break);
  ValueScanner line({start, line_end});
  if (const char* after = line.pass_value(start)) {
    after = line.pass_space(after);
    return after == end ? std::nullopt : std::optional(after == line_end || *after != '{');
  }
  const char* next = whole.pass_space(line_end);
  if (next == end) return std::nullopt;
  const bool opens_list = trim_spaces({start, line_end}).ends_with('[');
  return line.ended_in_string() || (*next == '{' && is_line_break(next[-1]) && !opens_list);
}

bool has_lines(TextSource& source) {
  for (size_t bytes = 4'096;; bytes *= 4) {
    const std::string_view text = source.peek(bytes);
    if (const auto verdict = starts_with_lines(text)) return *verdict;
    if (text.size() < bytes || bytes >= kMostRecordBytes) return true;
  }
}

[[noreturn]] void refuse_at(std::string_view text, const char* at, std::string problem, std::string remedy) {
  throw DataError(
      {.problem = std::move(problem), .remedy = std::move(remedy), .line = 1 + count_line_breaks({text.begin(), at})});
}

struct Value {
  std::string_view text;
  bool is_in_array;
};

// The whole records at the front of `text`, which follows one, or starts the File.
std::vector<Value> find_values(std::string_view text, bool at_end, bool is_in_array) {
  enum class Next { kTop, kFirstItem, kItem, kComma };
  Next next = is_in_array ? Next::kComma : Next::kTop;
  const char* const end = text.end();
  ValueScanner scanner(text);
  std::vector<Value> values;
  const char* at = scanner.pass_space(text.begin());
  for (; at != end; at = scanner.pass_space(at)) {
    if (*at == ']' && (next == Next::kFirstItem || next == Next::kComma)) {
      next = Next::kTop;
      ++at;
    } else if (*at == (next == Next::kTop ? '[' : ',') && (next == Next::kTop || next == Next::kComma)) {
      next = next == Next::kTop ? Next::kFirstItem : Next::kItem;
      ++at;
    } else if (next == Next::kTop ? *at != '{' : next == Next::kComma || *at == ',' || *at == ']') {
      if (!at_end && end - at < std::ssize(kByteOrderMark)) break;
      refuse_at(text, at, "the JSON is not valid between two records",
                "Mend it: objects have a comma between them in an array, and nothing outside one");
    } else if (const char* after = scanner.pass_value(at)) {
      values.push_back({{at, after}, next != Next::kTop});
      next = next == Next::kTop ? Next::kTop : Next::kComma;
      at = after;
    } else {
      break;
    }
  }
  if (scanner.met_broken_string()) {
    refuse_at(text, at, "the record that starts here has a string that is not closed on its line", "Mend it");
  }
  if (at_end && (at != end || next != Next::kTop)) {
    refuse_at(text, at, at != end ? "the record that starts here is never closed" : "the JSON array is never closed",
              "The File seems cut short; have it sent again");
  }
  return values;
}

}  // namespace

std::vector<JsonRecord> JsonChunk::take_records(int64_t& breaks) {
  std::vector<JsonRecord> records;
  if (spans_.empty()) return records;
  records.reserve(spans_.size());
  const std::string_view text = chunk_.text;
  ByteFinder<2> finder(text, {'\n', '\r'});
  const char* next_break = finder.find(text.begin());
  const auto pass_breaks_before = [&](size_t offset) {
    while (next_break < text.data() + offset) {
      const char* after = after_line_break(next_break, text.data() + text.size());
      std::fill_n(chunk_.memory.data() + (next_break - chunk_.memory.data()), after - next_break, ' ');
      ++breaks;
      next_break = finder.find(after);
    }
  };
  for (const auto& [start, end] : spans_) {
    pass_breaks_before(start);
    records.push_back({text.substr(start, end - start), breaks + 1});
  }
  pass_breaks_before(text.size());
  return records;
}

JsonSource::JsonSource(const TableRequest& request)
    : source_(request), footer_(request, 0), has_lines_(has_lines(source_)) {}

std::optional<JsonChunk> JsonSource::next() {
  auto chunk = source_.next_chunk([this](std::string_view text, bool at_end) {
    return has_lines_ ? cut_between_lines(text, at_end) : cut_between_values(text, at_end);
  });
  if (!chunk) return std::nullopt;
  return JsonChunk(*std::move(chunk), std::exchange(spans_, {}));
}

size_t JsonSource::cut_between_lines(std::string_view text, bool at_end) const {
  Tail tail = last_lines(text, at_end, footer_.kept_back());
  if (at_end && !tail.records.empty()) {
    if (const auto objects = objects_in(tail.records.back()); !objects.empty()) tail.records.back() = objects.back();
  }
  return footer_.cut(text, at_end, tail);
}

size_t JsonSource::cut_between_values(std::string_view text, bool at_end) {
  std::vector<Value> values = find_values(text, at_end, is_in_array_);
  if (footer_.has_trailer()) {
    Tail tail;
    if (!values.empty()) tail.records.push_back(values.back().text);
    if (!values.empty()) values.pop_back();
    if (at_end) footer_.require_trailer(tail, {values.empty() ? text.begin() : values.back().text.end(), text.end()});
  }
  if (values.empty()) return 0;
  is_in_array_ = values.back().is_in_array;
  spans_.reserve(values.size());
  for (const Value& value : values) {
    const size_t start = value.text.data() - text.data();
    spans_.emplace_back(start, start + value.text.size());
  }
  return spans_.back().second;
}

std::vector<std::string_view> objects_in(std::string_view line) {
  ValueScanner scanner(line);
  std::vector<std::string_view> objects;
  for (const char* at = scanner.pass_space(line.begin()); at != line.end(); at = scanner.pass_space(at)) {
    const char* after = *at == '{' ? scanner.pass_value(at) : nullptr;
    if (after == nullptr) return {};
    objects.emplace_back(std::exchange(at, after), after);
  }
  if (objects.size() == 1) objects.clear();
  return objects;
}

}  // namespace filedge::format
