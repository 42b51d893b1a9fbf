#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

namespace filedge::format {

// Vector loads and stores may run this far past the end of a Buffer.
constexpr size_t kPadding = 64;

// Bytes that are not zeroed first, so that room which is never used costs nothing.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::string_view bytes) { append(bytes); }
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  char* data() const { return data_; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  std::string_view view() const { return {data_, size_}; }

  // These three may move the bytes.
  void reserve(size_t capacity) {
    if (data_ != nullptr && capacity <= capacity_) return;
    void* grown = std::realloc(data_, capacity + kPadding);
    if (grown == nullptr) throw std::bad_alloc();
    data_ = static_cast<char*>(grown);
    capacity_ = capacity;
  }

  // Returns the start of the new bytes.
  char* extend(size_t bytes) {
    if (data_ == nullptr || size_ + bytes > capacity_) reserve(std::max(size_ + bytes, capacity_ + capacity_ / 2));
    return data_ + std::exchange(size_, size_ + bytes);
  }

  void append(std::string_view bytes) { std::ranges::copy(bytes, extend(bytes.size())); }

  void truncate(size_t size) { size_ = size; }

 private:
  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace filedge::format
