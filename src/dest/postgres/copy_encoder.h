// PostgreSQL's binary COPY format.
#pragma once

#include "dest/sql/engine.h"

namespace filedge::dest {

class CopyEncoder {
 public:
  explicit CopyEncoder(const Insertion& insertion);

  // The next part of the stream, valid until the next call. Empty after the trailer.
  std::string_view next_chunk();

 private:
  enum class Wire { kText, kJsonb, kInt32, kInt64, kDouble, kNumeric, kBoolean, kDate, kTimestamp };

  static Wire wire_for(const std::string& type);
  void start_piece();
  void encode_row(size_t row);
  char* room_for(size_t bytes);

  const Insertion& insertion_;
  std::vector<Wire> wires_;
  std::optional<FileBatch> piece_;
  std::string provenance_;  // the last two fields of each of the piece's rows
  size_t row_ = 0;
  bool started_ = false;
  bool finished_ = false;
  std::vector<char> buffer_;
  size_t used_ = 0;
};

}  // namespace filedge::dest
