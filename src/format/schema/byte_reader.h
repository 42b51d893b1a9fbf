// Reading the pieces that Avro and Confluent's framing are made of.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "format/schema/schema.h"

namespace filedge::schema {

// Every read throws BadMessage rather than pass the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) throw BadMessage("it ends too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  uint8_t byte() { return static_cast<uint8_t>(take(1)[0]); }

  template <typename Number>
  Number little_endian() {
    Number value;
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  int64_t zigzag() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const uint64_t next = byte();
      if (shift == 63 && next > 1) throw BadMessage("an integer in it has over 64 bits");
      value |= (next & 0x7f) << shift;
      if (next < 0x80) return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
    }
  }

  // A length, then that many bytes.
  std::string_view counted_bytes() { return take(static_cast<uint64_t>(zigzag())); }

 private:
  std::string_view rest_;
};

}  // namespace filedge::schema
