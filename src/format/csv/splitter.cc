#include "format/csv/splitter.h"

#include <deque>

#include "format/totals.h"

namespace filedge::format {
namespace {

bool starts_field(std::string_view text, const char* at, const Dialect& dialect) {
  if (at == text.data() || at[-1] == dialect.delimiter || is_line_break(at[-1])) return true;
  std::string_view before = text.substr(0, at - text.data());
  if (dialect.spaced && before.ends_with(std::string{dialect.delimiter, ' '})) return true;
  while (dialect.trims && before.ends_with(' ')) before.remove_suffix(1);
  if (before.ends_with(dialect.delimiter)) return true;
  while (before.ends_with(kByteOrderMark)) before.remove_suffix(kByteOrderMark.size());
  return before.empty() || is_line_break(before.back());
}

// The end of the last record that ends at or after `from`, or 0. It looks only at quotes and at the lines' ends,
// and must agree with the Tokenizer for any dialect without an escape or a long delimiter.
size_t last_record_end(std::string_view text, size_t from, const Dialect& dialect) {
  const char* const end = text.data() + text.size();
  ByteFinder<1> quotes(dialect.quote ? text : text.substr(text.size()), {dialect.quote.value_or('\0')});
  size_t last = 0;
  for (const char* outside = text.data(); outside < end;) {
    const char* open = quotes.find(dialect.quote ? outside : end);
    while (open != end && !starts_field(text, open, dialect)) open = quotes.find(open + 1);
    for (const char* at = open; at > std::max(outside, text.data() + from); --at) {
      if (!is_line_break(at[-1])) continue;
      last = at - text.data();
      break;
    }
    if (open == end) break;
    const char* close = quotes.find(open + 1);
    while (end - close > 1 && close[1] == *close) close = quotes.find(close + 2);
    outside = close + 1;
  }
  return last;
}

// A record's start that has at least `lines` lines after it; 0 if it takes tokenizing to find one.
size_t start_above(std::string_view text, size_t lines, const Dialect& dialect) {
  if (dialect.escape || !dialect.more.empty()) return 0;
  const Tail below = last_lines(text, true, lines);
  if (below.records.size() < lines) return 0;
  text = text.substr(0, below.records[0].data() - text.data());
  constexpr size_t kUsualRecordBytes = 4'096;
  if (text.size() > kUsualRecordBytes) {
    if (const size_t start = last_record_end(text, text.size() - kUsualRecordBytes, dialect)) return start;
  }
  return last_record_end(text, 0, dialect);
}

Tail tokenize_from(size_t start, std::string_view text, bool at_end, const Dialect& dialect, size_t count) {
  Tokenizer tokenizer(text.substr(start), dialect);
  std::deque<std::string_view> last;
  size_t end = text.size();
  while (const Record* record = tokenizer.next()) {
    if (!at_end && !record->has_line_end) {
      end = record->raw.data() - text.data();
      break;
    }
    if (record->flaw == Flaw::kUnclosedQuote && count_line_breaks(trim_spaces(record->raw)) > 0)
      return Tail{.end = end};
    last.push_back(record->raw);
    if (last.size() > count) last.pop_front();
  }
  return {{last.begin(), last.end()}, end};
}

}  // namespace

Tail last_records(std::string_view text, bool at_end, const Dialect& dialect, size_t count, size_t more) {
  if (at_end && count + more == 0) return {.end = text.size()};
  const Tail last_line = last_lines(text, at_end, 1);
  text = text.substr(0, last_line.end);
  // Most records are one line, and about as long as the last.
  const size_t usual_bytes = last_line.records.empty() ? 1 : last_line.records[0].size();
  for (size_t lines = count + std::min(more, kLastRowsBytes / usual_bytes + 1) + 1;; lines *= 8) {
    const size_t start = start_above(text, lines, dialect);
    Tail tail = tokenize_from(start, text, at_end, dialect, count + more);
    size_t bytes = 0;
    for (size_t i = 0; i + count < tail.records.size(); ++i) bytes += tail.records[i].size();
    if (start == 0 || tail.records.size() == count + more || bytes > kLastRowsBytes) return tail;
  }
}

}  // namespace filedge::format
