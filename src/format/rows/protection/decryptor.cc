#include "format/rows/protection/decryptor.h"

#include "base/base64.h"
#include "format/rows/protection/keys.h"

namespace filedge::rows {

Decryptor::Decryptor(const pipeline::Column& column) {
  for (const std::string& key : load_decryption_keys(column)) ciphers_.emplace_back(key);
}

std::optional<std::string> Decryptor::decrypt(std::string_view stored) {
  const std::string frame = from_base64(stored).value_or("");
  for (Cipher& cipher : ciphers_) {
    if (auto text = cipher.decrypt(frame)) return text;
  }
  return std::nullopt;
}

}  // namespace filedge::rows
