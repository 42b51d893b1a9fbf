#include "store/input.h"

#include <algorithm>

namespace filedge::store {
namespace {

class MemoryInput : public Input {
 public:
  MemoryInput(std::string path, std::string bytes) : path_(std::move(path)), bytes_(std::move(bytes)) {}

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return bytes_.size(); }

  size_t read_at(uint64_t offset, std::span<char> buffer) const override {
    return offset < bytes_.size() ? bytes_.copy(buffer.data(), buffer.size(), offset) : 0;
  }

 private:
  std::string path_;
  std::string bytes_;
};

}  // namespace

std::string Input::first_bytes() const {
  std::string block(kReadAlignment, '\0');
  return block.substr(0, std::min(read_at(0, block), kFirstBytes));
}

std::string read_up_to(const Input& input, uint64_t limit) {
  std::string bytes(std::min(input.size(), limit), '\0');
  input.read_at(0, bytes);
  return bytes;
}

std::unique_ptr<Input> memory_input(std::string path, std::string bytes) {
  return std::make_unique<MemoryInput>(std::move(path), std::move(bytes));
}

}  // namespace filedge::store
