// Bytes in order: those of a File, or what another stream's decompress or decode to.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string_view>

#include "format/buffer.h"
#include "store/input.h"

namespace filedge::format {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // The next bytes, without passing them: at least `count`, unless the stream ends first.
  std::string_view peek(size_t count = 1);
  void skip(size_t count) { start_ += count; }

  // Fills `out` unless the stream ends first, and returns the count.
  size_t read(std::span<char> out);

 protected:
  // Writes some bytes, or none at the end. The size of `out` is a multiple of kReadAlignment.
  virtual size_t produce(std::span<char> out) = 0;

 private:
  Buffer ahead_;
  size_t start_ = 0;
};

class FileBytes : public ByteStream {
 public:
  explicit FileBytes(const store::Input& input) : input_(input) {}

  uint64_t size() const { return input_.size(); }
  // Safe from any thread.
  double fraction_read() const;

 protected:
  size_t produce(std::span<char> out) override;

 private:
  const store::Input& input_;
  std::atomic<uint64_t> offset_ = 0;
};

}  // namespace filedge::format
