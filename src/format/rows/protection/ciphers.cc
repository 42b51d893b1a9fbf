// For a value of a few bytes, OpenSSL's EVP calls spend longer on setting up than on the value. Its lower-level
// GCM and SHA-256 calls run the same code in little over half the time.
#define OPENSSL_SUPPRESS_DEPRECATED

#include "format/rows/protection/ciphers.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/modes.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>
#include <stdexcept>

namespace filedge::rows {
namespace {

constexpr size_t kBlockBytes = 16;
constexpr size_t kTagBytes = 16;
constexpr size_t kTagOffset = 1 + kNonceBytes;

const unsigned char* input(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(std::to_address(bytes.begin()));
}
unsigned char* output(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

void check(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL cannot encrypt or hash");
}

// The state after the first block of HMAC's inner or outer hash.
SHA256_CTX start_keyed(std::string_view key, unsigned char pad) {
  std::array<unsigned char, SHA256_CBLOCK> block{};
  if (key.size() > block.size()) {
    check(SHA256(input(key), key.size(), block.data()) != nullptr);
  } else {
    std::ranges::copy(key, block.begin());
  }
  for (unsigned char& byte : block) byte ^= pad;
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, block.data(), block.size());
  OPENSSL_cleanse(block.data(), block.size());
  return context;
}

}  // namespace

void fill_randomly(std::span<char> bytes) { check(RAND_bytes_ex(nullptr, output(bytes.data()), bytes.size(), 0) == 1); }

struct Cipher::State {
  static void encrypt_block(const unsigned char* in, unsigned char* out, const void* self) {
    const auto& state = *static_cast<const State*>(self);
    if (EVP_Cipher(state.aes.get(), out, in, kBlockBytes) <= 0) state.failed = true;
  }

  std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> aes{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  std::unique_ptr<GCM128_CONTEXT, void (*)(GCM128_CONTEXT*)> gcm{nullptr, CRYPTO_gcm128_release};
  mutable bool failed = false;
};

Cipher::Cipher(std::string_view key) : state_(std::make_unique<State>()) {
  check(key.size() == kKeyBytes && state_->aes &&
        EVP_EncryptInit_ex2(state_->aes.get(), EVP_aes_256_ecb(), input(key), nullptr, nullptr) == 1);
  state_->gcm.reset(CRYPTO_gcm128_new(state_.get(), State::encrypt_block));
  check(state_->gcm != nullptr);
}

Cipher::~Cipher() = default;

std::string_view Cipher::encrypt(std::string_view text, const char* nonce) {
  const size_t size = kHeadBytes + text.size();
  if (frame_.size() < size) frame_.resize(size);
  frame_[0] = kVersion;
  std::copy_n(nonce, kNonceBytes, &frame_[1]);
  GCM128_CONTEXT* gcm = state_->gcm.get();
  CRYPTO_gcm128_setiv(gcm, input({nonce, kNonceBytes}), kNonceBytes);
  const int error = CRYPTO_gcm128_encrypt(gcm, input(text), output(&frame_[kHeadBytes]), text.size());
  CRYPTO_gcm128_tag(gcm, output(&frame_[kTagOffset]), kTagBytes);
  check(error == 0 && !state_->failed);
  return {frame_.data(), size};
}

std::optional<std::string> Cipher::decrypt(std::string_view frame) {
  if (frame.size() < kHeadBytes || frame[0] != kVersion) return std::nullopt;
  std::string text(frame.size() - kHeadBytes, '\0');
  GCM128_CONTEXT* gcm = state_->gcm.get();
  CRYPTO_gcm128_setiv(gcm, input(frame.substr(1)), kNonceBytes);
  const int error = CRYPTO_gcm128_decrypt(gcm, input(frame.substr(kHeadBytes)), output(text.data()), text.size());
  const bool is_authentic = CRYPTO_gcm128_finish(gcm, input(frame.substr(kTagOffset)), kTagBytes) == 0;
  check(error == 0 && !state_->failed);
  return is_authentic ? std::optional(std::move(text)) : std::nullopt;
}

struct Hmac::State {
  SHA256_CTX inner;
  SHA256_CTX outer;
};

Hmac::Hmac(std::string_view key) : state_(std::make_unique<State>(start_keyed(key, 0x36), start_keyed(key, 0x5C))) {}

Hmac::~Hmac() { OPENSSL_cleanse(state_.get(), sizeof(State)); }

std::string_view Hmac::digest(std::string_view text) {
  SHA256_CTX context = state_->inner;
  SHA256_Update(&context, text.data(), text.size());
  SHA256_Final(output(digest_.data()), &context);
  context = state_->outer;
  SHA256_Update(&context, digest_.data(), digest_.size());
  SHA256_Final(output(digest_.data()), &context);
  return {digest_.data(), digest_.size()};
}

}  // namespace filedge::rows
