#pragma once

#include "format/text/byte_stream.h"

namespace filedge::format {

// By the first four bytes.
bool is_compressed(std::string_view start);

// What `bytes` inflate to if they start as gzip or zstd, else null. Reading it throws DataError where they are
// cut or damaged. `bytes` must outlive it. `path` only serves to notice a compressed File cut to nearly nothing.
std::unique_ptr<ByteStream> decompress(ByteStream& bytes, std::string_view path);

// Throws DataError if these first bytes are those of a well-known format that is not text.
void refuse_binary_format(std::string_view start);

}  // namespace filedge::format
