#include "format/csv/tokenizer.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "format/limits.h"
#include "format/text/lines.h"

namespace filedge::format {

Tokenizer::Tokenizer(std::string_view text, const Dialect& dialect)
    : text_(text),
      next_(text.data()),
      end_(text.data() + text.size()),
      dialect_(dialect),
      special_(text, {dialect.delimiter, '\n', '\r', dialect.quote.value_or('\n'), dialect.escape.value_or('\n')}),
      fields_(128),
      is_plain_(!dialect.spaced && dialect.more.empty()) {}

const Record* Tokenizer::next() {
  while (next_ != end_) {
    if (is_line_break(*next_)) {
      ++lines_;
      next_ = after_line_break(next_, end_);
      continue;
    }
    if (*next_ == kByteOrderMark[0] && std::string_view(next_, end_).starts_with(kByteOrderMark)) [[unlikely]] {
      next_ += kByteOrderMark.size();
      continue;
    }
    read_record();
    const Cell& first = record_.fields[0];
    if ((first.size > 0 && static_cast<unsigned char>(first.data[0]) > ' ') || !is_blank()) [[likely]]
      return &record_;
  }
  return nullptr;
}

bool Tokenizer::is_blank() const {
  const auto is_empty = [](const Cell& field) { return is_blank_line(field.text()); };
  if (record_.flaw == Flaw::kTooManyFields) {
    return record_.raw.find_first_not_of(dialect_.whole_delimiter() + " \t") == std::string_view::npos;
  }
  if (!std::ranges::all_of(record_.fields, is_empty)) return false;
  // A lone "", like \N, is how a writer tells a row of NULLs from a blank line.
  if (record_.fields.size() == 1) return is_blank_line(record_.raw) || (dialect_.is_postgres() && record_.raw == "\\.");
  return !dialect_.is_postgres() || record_.raw.find('\\') == std::string_view::npos;
}

bool Tokenizer::is_delimiter(const char* at) const {
  return *at == dialect_.delimiter &&
         (dialect_.more.empty() || std::string_view(at + 1, end_).starts_with(dialect_.more));
}

void Tokenizer::resume_on_next_line() {
  const char* stop = std::find_if(&record_.raw.front(), end_, is_line_break);
  next_ = stop == end_ ? end_ : after_line_break(stop, end_);
  lines_ = record_.line;
}

void Tokenizer::read_record() {
  record_.line = ++lines_;
  record_.flaw = Flaw::kNone;
  const char* start = next_;
  const char* stop = nullptr;
  size_t count = 0;
  while (true) {
    stop = is_plain_ ? read_plain_fields(start, count) : special_.find(start);
    if (count + 1 >= fields_.size()) [[unlikely]]
      make_room(count);
    if (stop == end_ || is_line_break(*stop) || is_delimiter(stop)) {
      fields_[count].set_text(start, stop - start, CellKind::kText);
    } else {
      stop = stop == start && *stop == dialect_.quote ? read_quoted(start, count) : read_field(start, stop, count);
    }
    ++count;
    if (stop == end_ || *stop != dialect_.delimiter) break;
    start = stop + 1 + dialect_.more.size();
    if (dialect_.spaced) start = pass_space(start);
  }
  if (count > kMostColumns + 1) note_flaw(Flaw::kTooManyFields, count - 1, {});
  record_.fields = {fields_.data(), count};
  record_.raw = {next_, stop};
  record_.has_line_end = stop != end_;
  next_ = stop == end_ ? end_ : after_line_break(stop, end_);
}

[[gnu::always_inline]] inline const char* Tokenizer::read_plain_fields(const char*& start, size_t& count) {
  const std::array<char, 1> delimiter = {dialect_.delimiter};
  const std::array<char, 4> others = {'\n', '\r', dialect_.quote.value_or('\n'), dialect_.escape.value_or('\n')};
  for (const char* window = start;; window += 64) {
    if (count + 64 >= fields_.size()) [[unlikely]]
      make_room(count);
    uint64_t stops = match_bytes(window, others);
    if (end_ - window < 64) [[unlikely]]
      stops |= uint64_t{1} << (end_ - window);
    const uint64_t before_stop = (stops - 1) & ~stops;
    Cell* const fields = fields_.data();
    for (uint64_t ends = match_bytes(window, delimiter) & before_stop; ends != 0; ends &= ends - 1) {
      const char* field_end = window + std::countr_zero(ends);
      fields[count++].set_text(start, field_end - start, CellKind::kText);
      start = field_end + 1;
    }
    if (stops != 0) return window + std::countr_zero(stops);
  }
}

// For 64 more fields. Far past the limit, they take the place of earlier ones.
[[gnu::always_inline]] inline void Tokenizer::make_room(size_t& count) {
  count = std::min(count, kMostColumns + 2);
  fields_.resize(std::max(fields_.size(), count * 2 + 128));
}

const char* Tokenizer::pass_space(const char* after_delimiter) {
  // Many writers leave the space out before a quote, since few readers allow it there.
  if (after_delimiter == end_ || is_line_break(*after_delimiter) || *after_delimiter == dialect_.quote)
    return after_delimiter;
  const bool is_space = *after_delimiter == ' ';
  always_spaced_ = always_spaced_.value_or(true) && is_space;
  had_spaced_quote_ |= is_space && end_ - after_delimiter > 1 && after_delimiter[1] == dialect_.quote;
  return after_delimiter + (is_space ? 1 : 0);
}

const char* Tokenizer::read_field(const char* start, const char* special, size_t field) {
  const bool opens_quote =
      dialect_.trims && *special == dialect_.quote && std::all_of(start, special, [](char c) { return c == ' '; });
  return opens_quote ? read_quoted(special, field) : read_unquoted(start, field);
}

const char* Tokenizer::read_quoted(const char* start, size_t field) {
  const char quote = *start;
  bool is_verbatim = true;
  const char* close = special_.find(start + 1);
  for (; close != end_; close = special_.find(close)) {
    if (*close == quote) {
      if (close + 1 == end_ || close[1] != quote) break;
      is_verbatim = false;
      close += 2;
    } else if (is_line_break(*close)) {
      ++lines_;
      close = after_line_break(close, end_);
    } else if (escapes(close)) {
      is_verbatim = false;
      close = pass_escape(close);
    } else {
      ++close;
    }
  }
  if (close == end_) {
    note_flaw(Flaw::kUnclosedQuote, field, {start, end_});
    return end_;
  }

  const std::string_view inside(start + 1, close);
  fields_[field] = Cell::of_text(is_verbatim ? inside : unescape(inside, true));
  if (close + 1 == end_ || is_delimiter(close + 1) || is_line_break(close[1])) return close + 1;
  const char* stop = find_field_end(close + 1);
  if (!is_blank_line({close + 1, stop})) note_flaw(Flaw::kTextAfterQuote, field, {start, stop});
  return stop;
}

const char* Tokenizer::read_unquoted(const char* start, size_t field) {
  const char* stop = find_field_end(start);
  const std::string_view raw(start, stop);
  if (dialect_.is_postgres()) {
    fields_[field] = Cell::of_text(unescape_postgres(raw));
    if (!is_utf8(fields_[field].text()) && is_utf8(raw)) note_flaw(Flaw::kEscapeIsNotText, field, raw);
  } else {
    fields_[field] = Cell::of_text(dialect_.escape ? unescape(raw, false) : raw);
  }
  return stop;
}

const char* Tokenizer::find_field_end(const char* from) {
  const char* at = special_.find(from);
  while (at != end_ && !is_delimiter(at) && !is_line_break(*at)) {
    at = special_.find(escapes(at) ? pass_escape(at) : at + 1);
  }
  return at;
}

bool Tokenizer::escapes(const char* at) const {
  if (*at != dialect_.escape || at + 1 == end_) return false;
  return at[1] == *at || at[1] == dialect_.quote || at[1] == dialect_.delimiter || is_line_break(at[1]);
}

const char* Tokenizer::pass_escape(const char* at) {
  if (!is_line_break(at[1])) return at + 2;
  ++lines_;
  return after_line_break(at + 1, end_);
}

std::string_view Tokenizer::unescape(std::string_view raw, bool in_quotes) {
  unescaped_.reserve(text_.size());
  char* const first = unescaped_.data() + (raw.data() - text_.data());
  char* out = first;
  const char* const end = raw.data() + raw.size();
  const char quote = dialect_.quote.value_or('"');
  const std::array<char, 2> marks = {quote, dialect_.escape.value_or(quote)};
  const bool has_escape = dialect_.escape.has_value();
  for (const char* at = raw.data(); at < end;) {
    if (end - at >= 64 && match_bytes(at, marks) == 0) {
      out = std::copy_n(std::exchange(at, at + 64), 64, out);
      continue;
    }
    for (const char* const stop = at + std::min<ptrdiff_t>(end - at, 64); at < stop; ++at) {
      if ((in_quotes && *at == quote) || (has_escape && escapes(at))) ++at;
      *out++ = *at;
    }
  }
  return {first, out};
}

std::string_view Tokenizer::unescape_postgres(std::string_view raw) {
  if (raw == "\\N" || (raw == "\\." && raw.data() == next_ && (end_ - next_ == 2 || is_line_break(next_[2])))) {
    return raw.substr(0, 0);  // NULL, and the line that ends the data
  }
  constexpr std::string_view kLetters = "bfnrtv";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\v";
  unescaped_.reserve(text_.size());
  char* const first = unescaped_.data() + (raw.data() - text_.data());
  char* out = first;
  const char* const end = raw.data() + raw.size();
  for (const char* at = raw.data(); at < end; ++out) {
    *out = *at++;
    if (*out != '\\' || at == end) continue;
    const bool is_hex = *at == 'x';
    const char* digits = at + (is_hex ? 1 : 0);
    unsigned code = 0;
    const auto number = std::from_chars(digits, at + std::min<ptrdiff_t>(end - at, 3), code, is_hex ? 16 : 8);
    if (number.ptr != digits) {
      *out = static_cast<char>(code);
      at = number.ptr;
    } else {
      const size_t letter = kLetters.find(*at);
      *out = letter == std::string_view::npos ? *at : kMeanings[letter];
      ++at;
    }
  }
  return {first, out};
}

void Tokenizer::note_flaw(Flaw flaw, size_t field, std::string_view raw) {
  fields_[field] = Cell::of_text(raw);
  if (record_.flaw != Flaw::kNone) return;
  record_.flaw = flaw;
  record_.flawed_field = field;
}

}  // namespace filedge::format
