// AES-256-GCM and HMAC-SHA256 for many short values under one key. Each object is for one thread.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace filedge::rows {

constexpr size_t kKeyBytes = 32;
constexpr size_t kNonceBytes = 12;

void fill_randomly(std::span<char> bytes);

// A frame is the version, the nonce, the 16 bytes of the tag, and the ciphertext.
class Cipher {
 public:
  static constexpr char kVersion = 1;
  static constexpr size_t kHeadBytes = 1 + kNonceBytes + 16;

  // `key` has kKeyBytes.
  explicit Cipher(std::string_view key);
  ~Cipher();

  // The frame, until the next call. No nonce may serve for two different texts.
  std::string_view encrypt(std::string_view text, const char* nonce);
  // Nothing if the frame was altered, or made with another key.
  std::optional<std::string> decrypt(std::string_view frame);

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string frame_;
};

class Hmac {
 public:
  explicit Hmac(std::string_view key);
  ~Hmac();

  // The 32 bytes, until the next call.
  std::string_view digest(std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::array<char, 32> digest_{};
};

}  // namespace filedge::rows
