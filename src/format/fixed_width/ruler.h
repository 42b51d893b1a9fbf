#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <string>

#include "format/text/encoding.h"

namespace filedge::format {

inline bool is_ascii(std::string_view text) {
  unsigned char any = 0;
  for (const unsigned char c : text) any |= c;
  return any < 0x80;
}

// Walks decoded text by the positions of the layout: characters, or bytes as the File had them.
class Ruler {
 public:
  Ruler(bool counts_bytes, const std::string& encoding) : counts_bytes_(counts_bytes) {
    if (counts_bytes && encoding != kUtf8) widths_.emplace(encoding);
    ascii_is_narrow_ = width_of("a") == 1;
  }

  void start(std::string_view line, bool ascii) {
    rest_ = line;
    position_ = 0;
    one_byte_each_ = ascii && ascii_is_narrow_;
  }

  // The text up to `target`. Afterwards position() is lower if the line ends first, higher inside a character.
  std::string_view take_until(size_t target) {
    size_t bytes = 0;
    if (one_byte_each_) {
      bytes = std::min(target - position_, rest_.size());
      position_ += bytes;
    }
    while (position_ < target && bytes < rest_.size()) {
      const size_t most =
          std::min<size_t>(std::countl_one(static_cast<unsigned char>(rest_[bytes])), rest_.size() - bytes);
      size_t size = 1;
      while (size < most && (rest_[bytes + size] & 0xC0) == 0x80) ++size;
      position_ += width_of(rest_.substr(bytes, size));
      bytes += size;
    }
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }

  size_t position() const { return position_; }

 private:
  size_t width_of(std::string_view character) {
    if (!counts_bytes_) return 1;
    return widths_ ? widths_->of(character) : character.size();
  }

  bool counts_bytes_;
  std::optional<EncodedWidths> widths_;
  bool ascii_is_narrow_ = true;
  bool one_byte_each_ = true;
  std::string_view rest_;
  size_t position_ = 0;
};

}  // namespace filedge::format
