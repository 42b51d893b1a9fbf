// For tests and fuzzers.
#pragma once

#include <isa-l/crc.h>

#include <string>
#include <vector>

namespace filedge::format {

inline std::string little_endian(uint64_t number, size_t bytes) {
  std::string text(bytes, '\0');
  for (size_t i = 0; number != 0; ++i, number >>= 8) text[i] = static_cast<char>(number);
  return text;
}

// Uncompressed, so that every change to a member reaches its reader.
inline std::string stored_zip(const std::vector<std::pair<std::string, std::string>>& members) {
  std::string body;
  std::string directory;
  for (const auto& [name, content] : members) {
    const uint32_t checksum = crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(content.data()), content.size());
    const std::string size = little_endian(content.size(), 4);
    const std::string shared =
        little_endian(10, 10) + little_endian(checksum, 4) + size + size + little_endian(name.size(), 4);
    directory += "PK\1\2" + little_endian(10, 2) + shared + little_endian(0, 10) + little_endian(body.size(), 4) + name;
    body += "PK\3\4" + shared + name + content;
  }
  const std::string count = little_endian(members.size(), 2);
  return body + directory + "PK\5\6" + little_endian(0, 4) + count + count + little_endian(directory.size(), 4) +
         little_endian(body.size(), 6);
}

}  // namespace filedge::format
