// CSV text as records of fields.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/buffer.h"
#include "format/cell.h"
#include "format/text/byte_finder.h"

namespace filedge::format {

struct Dialect {
  char delimiter = ',';  // or its first byte
  std::optional<char> quote = '"';
  // Makes plain text of a quote, a delimiter, a line break or itself. Before anything else it is text, unless
  // is_postgres().
  std::optional<char> escape;
  bool spaced = false;    // one space after a delimiter belongs to it
  bool trims = false;     // spaces may come before an opening quote
  std::string_view more;  // the rest of a longer delimiter

  std::string whole_delimiter() const { return delimiter + std::string(more); }
  // The text format of COPY, with its \n, \t, \101, \x41 and \N.
  bool is_postgres() const { return !quote && escape == '\\'; }
};

enum class Flaw { kNone, kUnclosedQuote, kTextAfterQuote, kTooManyFields, kEscapeIsNotText };

struct Record {
  std::span<const Cell> fields;  // the span lasts until the next record, the texts as long as the Tokenizer
  std::string_view raw;          // without its line end
  int64_t line = 0;              // on which it starts; the text's first is 1
  bool has_line_end = false;
  Flaw flaw = Flaw::kNone;
  size_t flawed_field = 0;  // which then holds its raw text
};

class Tokenizer {
 public:
  // `text` must be padded, and start with a record. The fields' texts are padded too.
  Tokenizer(std::string_view text, const Dialect& dialect);

  // The next record that holds more than spaces, delimiters and empty quotes, or null at the end.
  const Record* next();

  // How far it has read.
  size_t offset() const { return next_ - text_.data(); }
  int64_t lines() const { return lines_; }

  // In a spaced dialect: whether there was a space after each delimiter so far, and at least one.
  bool was_always_spaced() const { return always_spaced_.value_or(false); }
  // Likewise: whether a quote has followed such a space.
  bool had_spaced_quote() const { return had_spaced_quote_; }

  // Goes on from the second line of the record just returned.
  void resume_on_next_line();

 private:
  void read_record();
  bool is_blank() const;
  bool is_delimiter(const char* at) const;
  // Reads fields for as long as a delimiter ends them, and returns the first other special byte, or the end.
  const char* read_plain_fields(const char*& start, size_t& count);
  void make_room(size_t& count);
  const char* pass_space(const char* after_delimiter);
  // Each reads the field that starts at `start`, and returns its end.
  const char* read_field(const char* start, const char* special, size_t field);
  const char* read_quoted(const char* start, size_t field);
  const char* read_unquoted(const char* start, size_t field);
  const char* find_field_end(const char* from);
  const char* pass_escape(const char* at);
  std::string_view unescape(std::string_view raw, bool in_quotes);
  std::string_view unescape_postgres(std::string_view raw);
  bool escapes(const char* at) const;
  void note_flaw(Flaw flaw, size_t field, std::string_view raw);

  std::string_view text_;
  const char* next_;
  const char* end_;
  Dialect dialect_;
  ByteFinder<5> special_;
  std::vector<Cell> fields_;
  Buffer unescaped_;  // each field at its offset in the text
  Record record_;
  int64_t lines_ = 0;
  std::optional<bool> always_spaced_;
  bool had_spaced_quote_ = false;
  bool is_plain_;  // a delimiter is one byte and no more
};

}  // namespace filedge::format
