#include "format/csv/head.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "format/limits.h"
#include "format/text/encoding.h"
#include "format/text/lines.h"

namespace filedge::format {
namespace {

using pipeline::Reading;

constexpr size_t kHeadBytes = 256 << 10;
constexpr size_t kRowsToJudgeSpacing = 20;

// The first records under one delimiter.
struct Sample {
  Sample(std::string_view text, Dialect tried, size_t most_rows, bool skip_flawed)
      : dialect(tried), tokenizer(text, tried) {
    for (size_t seen = 0; seen < most_rows; ++seen) {
      const Record* record = tokenizer.next();
      if (record == nullptr) break;
      if (skip_flawed && record->flaw != Flaw::kNone && record->flaw != Flaw::kTooManyFields) {
        tokenizer.resume_on_next_line();  // a title may hold a stray quote
        continue;
      }
      rows.emplace_back(record->fields.begin(), record->fields.end());
      places.push_back({record->line, static_cast<size_t>(record->raw.data() - text.data()), tokenizer.offset()});
    }
  }

  struct Place {
    int64_t line;
    size_t start, end;
  };

  Dialect dialect;
  Tokenizer tokenizer;  // holds the unescaped texts
  std::vector<Row> rows;
  std::vector<Place> places;
};

// Excel's way to name the delimiter.
std::optional<char> parse_sep_line(std::string_view text) {
  std::string_view line = LineReader(text).next().value_or("");
  const bool quoted = line.starts_with('"');
  if (quoted) line.remove_prefix(1);
  if (line.size() < 5 || ascii_lower(line.substr(0, 4)) != "sep=" || (line[4] & 0x80) != 0) return std::nullopt;
  // A spreadsheet that saves the line again pads it with delimiters.
  const std::string padding = {line[4], ' ', ',', ';', quoted ? '"' : ' '};
  return line.find_first_not_of(padding, 5) == std::string_view::npos ? std::optional(line[4]) : std::nullopt;
}

std::vector<Dialect> candidate_dialects(const Reading& reading, std::optional<char> named) {
  const pipeline::CsvOptions& csv = reading.csv;
  Dialect dialect{.quote = csv.quote,
                  .escape = csv.escape == csv.quote ? std::nullopt : csv.escape,
                  .trims = std::ranges::any_of(reading.columns, &pipeline::Column::trim)};
  if (csv.delimiter) {
    named = csv.delimiter->front();
    dialect.more = std::string_view(*csv.delimiter).substr(1);
  }
  std::vector<Dialect> dialects;
  for (const char delimiter : named ? std::string(1, *named) : std::string(",;\t|")) {
    if (delimiter == csv.quote || delimiter == csv.escape) continue;
    dialect.delimiter = delimiter;
    // The space is allowed for while looking, so that `"a", "b"` yields its names.
    dialect.spaced = !dialect.whole_delimiter().ends_with(' ');
    dialects.push_back(dialect);
  }
  if (dialects.empty()) {
    throw DataError({.problem = "the sep= line names the quote or the escape", .remedy = "Set csv: {delimiter: ...}"});
  }
  return dialects;
}

// How many rows have the most common count of fields, if that is above one.
size_t regularity(const Sample& sample) {
  std::map<size_t, size_t> rows_of_width;
  for (const Row& row : sample.rows) ++rows_of_width[row.size()];
  size_t most = 0;
  for (const auto& [width, count] : rows_of_width) most = std::max(most, width > 1 ? count : 0);
  return most * 2 > rows_of_width[1] ? most : 0;
}

Sample choose_by_shape(std::string_view text, const std::vector<Dialect>& dialects, const Reading& reading) {
  std::optional<Sample> best;
  std::optional<char> rival;
  for (const Dialect& dialect : dialects) {
    Sample sample(text, dialect, kHeaderSearchRows, reading.layout.header);
    if (best && regularity(sample) < std::max<size_t>(regularity(*best), 1)) continue;
    rival = best && regularity(sample) == regularity(*best) ? std::optional(best->dialect.delimiter) : std::nullopt;
    best.emplace(std::move(sample));  // on a tie the later one, since values hold commas most often
  }
  if (rival && !reading.columns.empty()) {
    throw DataError({.problem = fmt::format("the fields could be separated by {} or by {}", quote({&*rival, 1}),
                                            quote({&best->dialect.delimiter, 1})),
                     .remedy = "Say which with csv: {delimiter: ...}"});
  }
  return std::move(*best);
}

struct Choice {
  Sample sample;
  HeaderChoice header;
};

Choice choose_by_names(std::string_view text, const std::vector<Dialect>& dialects, const Reading& reading,
                       size_t most_rows) {
  std::optional<Choice> best;
  const auto line_of = [](const Choice& choice) { return choice.sample.places[choice.header.row].line; };
  for (const Dialect& dialect : dialects) {
    Choice next{Sample(text, dialect, most_rows, most_rows > 1)};
    next.header = find_header(next.sample.rows, reading.columns);
    const size_t matches = next.header.matches;
    if (!best || matches > best->header.matches ||
        (matches > 0 && matches == best->header.matches && line_of(next) < line_of(*best))) {
      best.emplace(std::move(next));
    }
  }
  return std::move(*best);
}

Choice choose(std::string_view text, const std::vector<Dialect>& dialects, const Reading& reading) {
  const pipeline::TableLayout& layout = reading.layout;
  const bool may_have_titles = layout.header && !layout.skip_rows;
  const size_t named = std::ranges::count_if(reading.columns, goes_by_name);
  if (layout.header && named > 0) {
    Choice first = choose_by_names(text, dialects, reading, 1);
    if (first.header.matches == named || !may_have_titles) return first;
    Choice any = choose_by_names(text, dialects, reading, kHeaderSearchRows);
    return any.header.matches > first.header.matches ? std::move(any) : std::move(first);
  }
  Choice choice{choose_by_shape(text, dialects, reading)};
  if (may_have_titles) choice.header = find_header(choice.sample.rows, {});
  return choice;
}

// By a blank line above it that the next row lacks. In some Files every line is followed by one.
bool is_set_apart(const Sample& sample, size_t row) {
  const auto gap_above = [&](size_t i) {
    return i > 0 && i < sample.places.size() ? sample.places[i].start - sample.places[i - 1].end : 0;
  };
  return gap_above(row) > std::max(gap_above(row + 1), row > 0 ? gap_above(row - 1) : 0);
}

// With `needs_quote`, some space must come before a quote, where it could hardly be part of a value.
bool is_spaced(std::string_view text, const Dialect& dialect, bool needs_quote) {
  Tokenizer tokenizer(text, dialect);
  for (size_t i = 0; i < kRowsToJudgeSpacing && tokenizer.next() != nullptr; ++i) {
    if (!tokenizer.was_always_spaced()) return false;
  }
  return tokenizer.was_always_spaced() && (!needs_quote || tokenizer.had_spaced_quote());
}

void check_encoding(std::string_view text, int64_t lines_before, const std::string& encoding) {
  LineReader lines(text);
  while (const auto line = lines.next()) {
    if (is_utf8(*line) && line->find('\0') == std::string_view::npos) continue;
    DataFault fault = encoding_fault(*line, encoding);
    fault.line = lines_before + lines.count();
    throw DataError(std::move(fault));
  }
}

// The most fields that a row from the header on has, and the most that one fills.
std::pair<size_t, size_t> widest(std::span<const Row> rows) {
  std::pair<size_t, size_t> most;
  for (const Row& row : rows) most = {std::max(most.first, row.size()), std::max(most.second, filled_width(row))};
  return most;
}

// R writes no name above its rows' names. A column at position 1 is there for them.
bool lacks_first_name(std::span<const Row> rows, const Reading& reading) {
  const Row& header = rows[0];
  return rows.size() > 1 && rows[1].size() == header.size() + 1 && widest(rows).second > header.size() &&
         std::ranges::any_of(reading.columns, [](const pipeline::Column& column) { return column.position == 1; }) &&
         find_header(std::vector<Row>(1, Row{header[0]}), reading.columns).matches > 0;
}

// Passes blank lines, however many, and returns the count.
int64_t skip_blank_lines(TextSource& source) {
  int64_t count = 0;
  while (true) {
    const std::string_view text = source.peek_lines(kHeadBytes);
    LineReader lines(text);
    size_t blank_bytes = 0;
    for (auto line = lines.next(); line && is_blank_line(*line); line = lines.next(), ++count) {
      blank_bytes = lines.offset();
    }
    source.skip(blank_bytes);
    if (text.empty() || blank_bytes < text.size()) return count;
  }
}

}  // namespace

CsvHead read_head(TextSource& source, const TableRequest& request) {
  const Reading& reading = request.reading;
  const std::optional<char> named = parse_sep_line(source.peek_lines(kHeadBytes));
  CsvHead head{.lines = std::max<int64_t>(reading.layout.skip_rows.value_or(0), named ? 1 : 0)};
  source.skip_lines(head.lines);
  head.lines += skip_blank_lines(source);

  const bool is_whole_file = source.peek(kHeadBytes).size() < kHeadBytes;
  const std::string_view text = source.peek_lines(kHeadBytes);
  const auto [sample, header] = choose(text, candidate_dialects(reading, named), reading);
  head.dialect = sample.dialect;
  const bool has_only_trailer = reading.trailer && !reading.layout.header && sample.rows.size() == 1 && is_whole_file;
  if (sample.rows.empty() || has_only_trailer) {
    head.columns = map_nothing(reading);
    return head;
  }

  const Row& row = sample.rows[header.row];
  const Sample::Place& place = sample.places[header.row];
  const int64_t line = head.lines + place.line;
  head.dialect.spaced =
      head.dialect.spaced && (is_spaced(text.substr(place.start), sample.dialect, false) ||
                              (reading.layout.header && is_spaced(text.substr(place.end), sample.dialect, true)));
  head.width = row.size();
  if (!reading.layout.header) {
    head.columns = map_positions(row.size(), line, request);
    for (size_t i = 1; i <= row.size(); ++i) head.field_names.push_back(std::to_string(i));
    return head;
  }
  check_encoding(text.substr(0, place.end), head.lines, source.encoding());
  Tokenizer again(text.substr(place.start), sample.dialect);
  if (const Flaw flaw = again.next()->flaw; flaw != Flaw::kNone) {
    DataFault fault = flaw == Flaw::kTooManyFields
                          ? too_many_columns()
                          : DataFault{.problem = "the header has a quote that is not closed at the end of its field",
                                      .remedy = "Mend it, or set csv: {quote: none} if quotes are ordinary text"};
    fault.line = line;
    throw DataError(std::move(fault));
  }
  // Only unnamed columns call for more than the first row.
  const bool has_names = !reading.columns.empty() && std::ranges::all_of(reading.columns, goes_by_name);
  const Sample table(text.substr(place.start), sample.dialect, has_names ? 2 : kHeaderSearchRows, false);
  Row names = row;
  if (lacks_first_name(table.rows, reading)) names.insert(names.begin(), Cell::null());
  const auto [most_fields, most_filled] = widest(table.rows);
  const size_t room = reading.columns.empty() ? std::min(most_filled, row.size()) : most_fields;
  head.columns = map_header(names, room, line, request);
  head.field_names = names_in(names);
  head.repeats = RepeatedHeader(head.field_names, reading);
  check_titles(std::span(sample.rows).first(header.row), is_set_apart(sample, header.row), head.field_names.size(),
               head.columns, line, reading);
  if (table.rows.size() > 1) {
    if (!reading.layout.skip_rows) check_next_is_no_header(row, table.rows[1], line, reading);
    // A delimiter at the end of the header must not make room for a surplus value.
    head.width = std::clamp(filled_width(table.rows[1]), head.field_names.size(), names.size());
  }
  head.width = std::max(head.width, head.columns.width());
  if (head.columns.width() > head.field_names.size()) head.field_names.resize(head.columns.width());
  head.lines += count_line_breaks(text.substr(0, place.end));
  source.skip(place.end);
  return head;
}

}  // namespace filedge::format
