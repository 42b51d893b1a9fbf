#include "format/text/lines.h"

#include <algorithm>

namespace filedge::format {
namespace {

// The length of `text` up to and including its last line break.
size_t through_last_break(std::string_view text) {
  size_t size = text.size();
  while (size > 0 && !is_line_break(text[size - 1])) --size;
  return size;
}

}  // namespace

int64_t count_line_breaks(std::string_view text) {
  int64_t count = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r'))) ++count;
  }
  return count;
}

Tail last_lines(std::string_view text, bool at_end, size_t count) {
  Tail tail{.end = at_end ? text.size() : through_last_break(text)};
  for (size_t start = tail.end; tail.records.size() < count && start > 0;) {
    const size_t end = start - (is_line_break(text[start - 1]) ? 1 : 0);
    start = through_last_break(text.substr(0, end));
    const std::string_view line = text.substr(start, end - start);
    if (!is_blank_line(without_mark(line))) tail.records.push_back(line);
  }
  std::ranges::reverse(tail.records);
  return tail;
}

size_t cut_lines(std::string_view text, bool at_end, int64_t footer) {
  const Tail tail = last_lines(text, at_end, footer);
  return tail.records.empty() ? tail.end : tail.records[0].data() - text.data();
}

}  // namespace filedge::format
