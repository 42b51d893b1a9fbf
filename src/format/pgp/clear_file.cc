#include "format/pgp/clear_file.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <stdexcept>

#include "base/scratch_file.h"

namespace filedge::format {
namespace {

constexpr size_t kMostBytesInMemory = 1 << 20;
constexpr size_t kCipherBlockBytes = 16;

void check(int result) {
  if (result != 1) throw std::runtime_error("OpenSSL cannot encrypt");
}

}  // namespace

void ClearFile::append(std::string_view bytes) {
  tail_ += bytes;
  if (tail_.size() < kMostBytesInMemory) return;
  if (!disk_) {
    check(RAND_bytes(key_.data(), static_cast<int>(key_.size())));
    disk_ = new_scratch_file();
  }
  apply_cipher(bytes_on_disk_, tail_);
  on_scratch_disk([&] { disk_->write(tail_); });
  bytes_on_disk_ += tail_.size();
  tail_.clear();
}

size_t ClearFile::read_at(uint64_t offset, std::span<char> buffer) const {
  if (offset >= size()) return 0;
  const auto from_disk =
      buffer.first(std::min<uint64_t>(buffer.size(), bytes_on_disk_ - std::min(offset, bytes_on_disk_)));
  if (!from_disk.empty()) {
    on_scratch_disk([&] { disk_->read_at(offset, from_disk); });
    apply_cipher(offset, from_disk);
  }
  const auto rest = buffer.subspan(from_disk.size());
  if (rest.empty()) return from_disk.size();
  return from_disk.size() + tail_.copy(rest.data(), rest.size(), offset + from_disk.size() - bytes_on_disk_);
}

// AES in counter mode, which can start anywhere.
void ClearFile::apply_cipher(uint64_t offset, std::span<char> bytes) const {
  std::array<unsigned char, kCipherBlockBytes> counter{};
  for (uint64_t block = offset / kCipherBlockBytes, at = counter.size(); block > 0; block >>= 8)
    counter.at(--at) = block & 0xFF;
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  check(context ? EVP_EncryptInit_ex(context.get(), EVP_aes_256_ctr(), nullptr, key_.data(), counter.data()) : 0);
  const auto apply = [&](unsigned char* data, size_t size) {
    int written = 0;
    check(EVP_EncryptUpdate(context.get(), data, &written, data, static_cast<int>(size)));
  };
  std::array<unsigned char, kCipherBlockBytes> before{};
  apply(before.data(), offset % kCipherBlockBytes);
  apply(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace filedge::format
