#include "format/rows/protection/keys.h"

#include <fmt/format.h>

#include "base/base64.h"
#include "base/secret.h"
#include "base/text.h"
#include "format/rows/protection/ciphers.h"

namespace filedge::rows {
namespace {

using pipeline::KeyReference;

bool is_in_environment(const KeyReference& key) { return key.reference.starts_with("env:"); }

[[noreturn]] void refuse(const KeyReference& key, const std::string& problem) {
  const char* remedy = is_in_environment(key)
                           ? "The variable holds the key as base64; `openssl rand -base64 32` makes one."
                           : "The file holds the raw key, and a last line feed is not part of it; "
                             "`(openssl rand 32; echo) > FILE` makes one.";
  throw ConfigError(key.location, fmt::format("the key in {} {}. {}", quote(key.reference), problem, remedy));
}

std::string load(const KeyReference& key) {
  std::string secret = resolve_secret(key.reference, key.location);
  if (!is_in_environment(key)) return secret;
  std::erase_if(secret, [](char c) { return c == '\n' || c == '\r' || c == ' '; });
  if (auto bytes = from_base64(secret)) return std::move(*bytes);
  refuse(key, "is not base64");
}

std::string load_hash_key(const KeyReference& key) {
  std::string bytes = load(key);
  if (bytes.size() >= kKeyBytes) return bytes;
  refuse(key, fmt::format("has {}, but hmac-sha256 needs at least {}", count_of(std::ssize(bytes), "byte"), kKeyBytes));
}

}  // namespace

std::string load_encryption_key(const KeyReference& key) {
  std::string bytes = load(key);
  if (bytes.size() == kKeyBytes) return bytes;
  refuse(key, fmt::format("has {}, but aes-256-gcm needs exactly {}", count_of(std::ssize(bytes), "byte"), kKeyBytes));
}

ColumnKeys load_keys(const pipeline::Column& column) {
  ColumnKeys keys;
  if (column.encrypt) keys.encrypt = load_encryption_key(*column.encrypt);
  if (column.hash) keys.hash = load_hash_key(*column.hash);
  return keys;
}

std::vector<std::string> load_decryption_keys(const pipeline::Column& column) {
  std::vector<std::string> keys = {load_encryption_key(*column.encrypt)};
  for (const KeyReference& key : column.previous_keys) keys.push_back(load_encryption_key(key));
  return keys;
}

}  // namespace filedge::rows
