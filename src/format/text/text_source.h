// A text File, decompressed and decoded, handed out in chunks of whole records.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "format/table.h"
#include "format/text/byte_stream.h"

namespace filedge::format {

struct Chunk {
  Buffer memory;
  std::string_view text;  // padded; not yet known to be UTF-8
  bool is_last = false;
  double share_of_file = 0;  // 0 if the File is compressed or in another encoding
};

class TextSource {
 public:
  // Throws DataError, as all that reads does.
  explicit TextSource(const TableRequest& request);

  const std::string& encoding() const { return encoding_; }
  double fraction_read() const { return file_.fraction_read(); }

  // The first `bytes`, or all that is left, without passing them. Padded.
  std::string_view peek(size_t bytes) { return fill(bytes).text; }
  // Whole lines from the front, without passing them: about `bytes` of them, or all that is left. Padded.
  std::string_view peek_lines(size_t bytes);
  void skip(size_t bytes) { start_ += bytes; }
  void skip_lines(int64_t count);

  // Given text that starts with a record, and whether the File ends with it, returns how much to hand out.
  // Before the end, 0 asks for more text. The end comes once, and what is not handed out is dropped.
  using Cut = std::function<size_t(std::string_view text, bool at_end)>;

  // Nothing at the end. A record over the limit is refused, as on line 1.
  std::optional<Chunk> next_chunk(const Cut& cut);

 private:
  struct Front {
    std::string_view text;
    bool at_end;
  };
  Front fill(size_t bytes);
  Front find_cut(size_t bytes, const Cut& cut);

  FileBytes file_;
  std::unique_ptr<ByteStream> inflated_;
  std::unique_ptr<ByteStream> decoded_;
  ByteStream* stream_ = &file_;
  std::string encoding_;
  size_t block_bytes_;
  const Format* format_;

  Buffer window_;
  size_t start_ = 0;
  bool drained_ = false;
  bool has_cut_the_end_ = false;
};

}  // namespace filedge::format
