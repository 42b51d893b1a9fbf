#include "read/contents.h"

#include <limits>

#include "base/sha256.h"
#include "base/stop.h"
#include "read/text/decompress.h"

namespace filedge::read {
namespace {

Content hash_up_to(ByteStream& bytes, uint64_t most) {
  Content content;
  Sha256 hash;
  while (content.size < most) {
    throw_if_stop_requested();
    const std::string_view piece = bytes.peek().substr(0, most - content.size);
    if (piece.empty()) break;
    hash.update(piece);
    content.size += piece.size();
    bytes.skip(piece.size());
  }
  content.sha256 = hash.finish_hex();
  return content;
}

}  // namespace

bool is_packed(std::string_view first_bytes) { return is_compressed(first_bytes) || first_bytes.starts_with("PK\3\4"); }

std::vector<Content> unpacked_contents(const store::Input& input, const pipeline::Reading& reading) {
  if (reading.format == pipeline::Format::kParquet || reading.format == pipeline::Format::kExcel) return {};
  FileBytes bytes(input);
  const std::unique_ptr<ByteStream> text = decompress(bytes, input.path());
  if (!text) return {};
  return {hash_up_to(*text, std::numeric_limits<uint64_t>::max())};
}

std::string hash_of_start(const store::Input& input, uint64_t size) {
  FileBytes bytes(input);
  const std::unique_ptr<ByteStream> text = decompress(bytes, input.path());
  const Content start = hash_up_to(text ? *text : bytes, size);
  return start.size == size ? start.sha256 : "";
}

}  // namespace filedge::read
