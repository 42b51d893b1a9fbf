// The bytes of one File, for readers.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace filedge::store {

// The file no longer holds the bytes that were opened or hashed, or is gone. It is not a bad File:
// readers let this pass through them, as they do Unavailable and Stopped.
class FileChanged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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

// Throws FileError, also for anything but a regular file and for an object that is not there, and Unavailable.
std::unique_ptr<Input> open_input(const std::string& path);

std::unique_ptr<Input> memory_input(std::string path, std::string bytes);

}  // namespace filedge::store
