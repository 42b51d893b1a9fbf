// Lines, which end in LF, CRLF or CR.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "format/text/byte_finder.h"

namespace filedge::format {

// The end of some text that starts with a record.
struct Tail {
  std::vector<std::string_view> records;  // the last whole ones that are not blank, without their line ends
  size_t end = 0;                         // of all whole records
};

inline bool is_line_break(char c) { return c == '\n' || c == '\r'; }

// What follows the line break at `at`.
inline const char* after_line_break(const char* at, const char* end) {
  return at + (at[0] == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
}

// Files that were joined end to end keep their byte order marks.
constexpr std::string_view kByteOrderMark = "\uFEFF";

inline std::string_view without_mark(std::string_view line) {
  while (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line;
}

// Nothing but spaces. DOS marked the end of a file with 0x1A, and some exporters still do.
inline bool is_blank_line(std::string_view line) {
  return line.empty() || (line[0] <= ' ' && line.find_first_not_of(" \t\x1A") == std::string_view::npos);
}

class LineReader {
 public:
  // `text` must be padded.
  explicit LineReader(std::string_view text) : text_(text), next_(text.data()), breaks_(text, {'\n', '\r'}) {}

  // The next line, without its end.
  std::optional<std::string_view> next() {
    const char* end = text_.data() + text_.size();
    if (next_ == end) return std::nullopt;
    const char* stop = breaks_.find(next_);
    const std::string_view line(next_, stop);
    pass_line_that_ends_at(stop);
    return line;
  }

  // For a caller that has found the end of the next line by itself.
  std::string_view rest() const { return text_.substr(offset()); }
  void pass_line_that_ends_at(const char* stop) {
    const char* end = text_.data() + text_.size();
    next_ = stop == end ? end : after_line_break(stop, end);
    ++count_;
  }

  int64_t count() const { return count_; }
  int64_t count_to_end() {
    while (next()) continue;
    return count_;
  }
  size_t offset() const { return next_ - text_.data(); }

 private:
  std::string_view text_;
  const char* next_;
  ByteFinder<2> breaks_;
  int64_t count_ = 0;
};

int64_t count_line_breaks(std::string_view text);

// A TextSource::Cut for records that are lines. Keeps back the last `footer` that are not blank.
size_t cut_lines(std::string_view text, bool at_end, int64_t footer);

// The last `count` whole lines that are not blank, or as many as there are.
Tail last_lines(std::string_view text, bool at_end, size_t count);

}  // namespace filedge::format
