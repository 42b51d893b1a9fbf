// Text in any encoding, as UTF-8.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "base/error.h"
#include "format/text/byte_stream.h"

namespace filedge::format {

constexpr std::string_view kUtf8 = "UTF-8";

// iconv's name for an encoding that iconv or Python knows as `name`.
std::optional<std::string> find_encoding(std::string_view name);

// Passes any byte order mark, and returns the encoding of what follows. The mark outranks `declared`.
std::string choose_encoding(ByteStream& bytes, const std::optional<std::string>& declared);

bool is_ebcdic(const std::string& encoding);

// What cannot be decoded comes out as a byte that is not UTF-8, for the row that holds it to be refused. EBCDIC's own
// line end comes out as LF.
// `bytes` must outlive the result.
std::unique_ptr<ByteStream> decode(ByteStream& bytes, const std::string& encoding);

// For a value that is not UTF-8 after decoding.
DataFault encoding_fault(std::string_view value, std::string_view encoding);

using Iconv = std::unique_ptr<void, void (*)(void*)>;

// How many bytes a character had before it was decoded.
class EncodedWidths {
 public:
  explicit EncodedWidths(const std::string& encoding);
  size_t of(std::string_view character);

 private:
  Iconv encoder_;
  std::unordered_map<std::string, size_t> known_;
};

}  // namespace filedge::format
