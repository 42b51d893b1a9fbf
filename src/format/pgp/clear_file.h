// A decrypted File, which can be read in any order and as often as needed, though none of it is on a disk in the clear.
#pragma once

#include <array>
#include <optional>

#include "base/file.h"
#include "store/input.h"

namespace filedge::format {

// What does not fit in memory goes to a scratch file, under a key that only this object has.
class ClearFile : public store::Input {
 public:
  explicit ClearFile(std::string path) : path_(std::move(path)) {}

  // Not while it is read.
  void append(std::string_view bytes);

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return bytes_on_disk_ + tail_.size(); }
  size_t read_at(uint64_t offset, std::span<char> buffer) const override;

  std::string signer;  // as Keyring::Opened::signer

 private:
  // Encrypts, or decrypts, the bytes that belong at `offset`.
  void apply_cipher(uint64_t offset, std::span<char> bytes) const;

  std::string path_;
  std::optional<File> disk_;
  uint64_t bytes_on_disk_ = 0;
  std::string tail_;
  std::array<unsigned char, 32> key_{};
};

}  // namespace filedge::format
