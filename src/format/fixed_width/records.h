// The records of a fixed-width File: its lines, or pieces of one length.
#pragma once

#include "format/fixed_width/ruler.h"
#include "format/text/lines.h"
#include "format/text/text_source.h"

namespace filedge::format {

struct Framing {
  const pipeline::Reading& reading;
  const std::string& encoding;
  size_t length = 0;              // of a record, or 0 if they are lines
  std::vector<std::string> head;  // the last few records above the rows

  Ruler ruler() const { return {reading.fixed_width.counts_bytes, encoding}; }
};

// Leaves `source` at the first row. Throws DataError if it seems to hold many records on one line, and no
// record_length says so.
Framing find_framing(TextSource& source, const pipeline::Reading& reading);

class RecordReader {
 public:
  // `text` must be padded.
  RecordReader(std::string_view text, const Framing& framing)
      : length_(framing.length), lines_(text), rest_(text), ruler_(framing.ruler()) {}

  // The next that is not blank.
  std::optional<std::string_view> next() {
    while (const auto record = length_ == 0 ? lines_.next() : next_piece()) {
      if (!is_blank_line(without_mark(*record))) return record;
    }
    return std::nullopt;
  }

  // Blank ones included.
  int64_t count() const { return lines_.count() + pieces_; }
  // Whether the text ended inside the last piece.
  bool is_cut() const { return pieces_ > 0 && ruler_.position() < length_; }

  // Of the framing's length, blank or not.
  std::optional<std::string_view> next_piece();

 private:
  size_t length_;
  LineReader lines_;
  std::string_view rest_;
  Ruler ruler_;
  int64_t pieces_ = 0;
};

// The last `count` whole records, or as many as there are.
Tail last_records(std::string_view text, bool at_end, const Framing& framing, size_t count);

}  // namespace filedge::format
