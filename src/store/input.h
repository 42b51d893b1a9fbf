// The bytes of one File, for readers.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "base/error.h"

namespace filedge::store {

// The file no longer holds the bytes that were opened or hashed, or is gone. It is not a bad File:
// readers let this pass through them, as they do Unavailable and Stopped.
class FileChanged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The store will not give out this one object, as when it is archived. Its neighbours may be fine.
class Withheld : public Unavailable {
 public:
  explicit Withheld(const std::string& message) : Unavailable(message, Retry::kPointless) {}
};

// Reads that start and end on a multiple of this are the cheapest.
constexpr size_t kReadAlignment = 64 << 10;
constexpr size_t kFirstBytes = 8;

class Input {
 public:
  virtual ~Input() = default;

  virtual const std::string& path() const = 0;
  virtual uint64_t size() const = 0;

  // Fills `buffer`, or as much of it as lies before size(), and returns the count. Safe from several threads.
  // Throws FileChanged or Unavailable.
  virtual size_t read_at(uint64_t offset, std::span<char> buffer) const = 0;

  // Enough of its start to tell whether it is packed.
  virtual std::string first_bytes() const;
};

// Its first `limit` bytes, or all of them.
std::string read_up_to(const Input& input, uint64_t limit);

std::unique_ptr<Input> memory_input(std::string path, std::string bytes);

}  // namespace filedge::store
