// A JSON File in chunks of records. They are its lines; or, if it starts otherwise, objects that follow each other in
// any layout, alone or in arrays.
#pragma once

#include <optional>
#include <vector>

#include "format/footer.h"
#include "format/text/text_source.h"

namespace filedge::format {

struct JsonRecord {
  std::string_view text;  // on one line, and padded
  int64_t line = 0;       // from 1 at the start of its chunk
};

class JsonChunk {
 public:
  // With no `spans`, the offsets of each record's start and end, the records are lines.
  JsonChunk(Chunk chunk, std::vector<std::pair<size_t, size_t>> spans)
      : chunk_(std::move(chunk)), spans_(std::move(spans)) {}

  const Chunk& chunk() const { return chunk_; }
  // The text if its records are lines, else none.
  std::string_view lines() const { return spans_.empty() ? chunk_.text : chunk_.text.substr(0, 0); }
  // Otherwise the records, once. Their line breaks become spaces; `breaks` counts all that the chunk had.
  std::vector<JsonRecord> take_records(int64_t& breaks);

 private:
  Chunk chunk_;
  std::vector<std::pair<size_t, size_t>> spans_;
};

class JsonSource {
 public:
  // Both throw DataError, also for a fault between the records, or a missing trailer.
  explicit JsonSource(const TableRequest& request);
  std::optional<JsonChunk> next();

  const TextSource& text() const { return source_; }

 private:
  size_t cut_between_lines(std::string_view text, bool at_end) const;
  size_t cut_between_values(std::string_view text, bool at_end);

  TextSource source_;
  Footer footer_;
  bool has_lines_;
  bool is_in_array_ = false;  // after the last record that was handed out
  std::vector<std::pair<size_t, size_t>> spans_;
};

// The objects of a padded line that holds several and nothing else; else none.
std::vector<std::string_view> objects_in(std::string_view line);

}  // namespace filedge::format
