#include "format/container/contents.h"

#include <future>
#include <limits>

#include "base/sha256.h"
#include "base/stop.h"
#include "format/container/decompress.h"
#include "format/container/members.h"
#include "format/format.h"

namespace filedge::format {
namespace {

// Unpacking takes about as long as hashing, so one piece is hashed while the next is unpacked.
Content hash_up_to(ByteStream& bytes, uint64_t most) {
  constexpr size_t kPieceBytes = 1 << 20;
  Content content;
  Sha256 hash;
  const auto memory = std::make_unique_for_overwrite<char[]>(2 * kPieceBytes);
  std::future<void> hashing;
  for (size_t turn = 0;; ++turn) {
    throw_if_stop_requested();
    char* const room = memory.get() + turn % 2 * kPieceBytes;
    const std::string_view piece(room, bytes.read({room, std::min<uint64_t>(kPieceBytes, most - content.size)}));
    content.size += piece.size();
    if (hashing.valid()) hashing.get();
    if (piece.size() < kPieceBytes) {
      hash.update(piece);
      break;
    }
    hashing = std::async(std::launch::async | std::launch::deferred, [&hash, piece] { hash.update(piece); });
  }
  content.sha256 = hash.finish_hex();
  return content;
}

Content hash_unpacked(const store::Input& input, uint64_t most) {
  FileBytes bytes(input);
  const std::unique_ptr<ByteStream> text = decompress(bytes, input.path());
  return hash_up_to(text ? *text : bytes, most);
}

Content hash_member(const Members& members, size_t index, uint64_t most) {
  const std::string& name = members.names()[index];
  try {
    Content content = hash_unpacked(*members.stream(index), most);
    content.name = name;
    return content;
  } catch (const DataError& error) {
    DataFault fault = error.fault();
    name_member(name, fault);
    throw DataError(std::move(fault));
  }
}

}  // namespace

bool is_packed(std::string_view first_bytes) { return is_compressed(first_bytes) || starts_like_zip(first_bytes); }

std::vector<Content> unpacked_contents(const store::Input& input, const pipeline::Reading& reading) {
  constexpr uint64_t kAll = std::numeric_limits<uint64_t>::max();
  if (const auto members = Members::of(input, reading.format)) {
    std::vector<Content> contents(members->names().size());
    for (size_t i = 0; i < contents.size(); ++i) contents[i] = hash_member(*members, i, kAll);
    return contents;
  }
  if (!reading.format->is_text) return {};
  FileBytes bytes(input);
  const std::unique_ptr<ByteStream> text = decompress(bytes, input.path());
  if (!text) return {};
  return {hash_up_to(*text, kAll)};
}

std::string hash_of_start(const store::Input& input, uint64_t size) {
  const auto members = Members::of(input, nullptr);
  const Content start =
      members && members->names().size() == 1 ? hash_member(*members, 0, size) : hash_unpacked(input, size);
  return start.size == size ? start.sha256 : "";
}

}  // namespace filedge::format
