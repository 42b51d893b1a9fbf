#include "format/container/contents.h"

#include <future>
#include <limits>

#include "base/sha256.h"
#include "base/stop.h"
#include "base/text.h"
#include "format/container/decompress.h"
#include "format/container/members.h"
#include "format/format.h"
#include "format/pgp/pgp.h"
#include "format/supplied.h"

namespace filedge::format {
namespace {

// Returns how many bytes there were. Unpacking takes about as long as hashing, so one piece is hashed while the next is
// unpacked.
uint64_t hash_up_to(ByteStream& bytes, uint64_t most, Sha256& hash) {
  constexpr size_t kPieceBytes = 1 << 20;
  const auto memory = std::make_unique_for_overwrite<char[]>(2 * kPieceBytes);
  std::future<void> hashing;
  for (uint64_t size = 0, turn = 0;; ++turn) {
    throw_if_stop_requested();
    char* const room = memory.get() + turn % 2 * kPieceBytes;
    const std::string_view piece(room, bytes.read({room, std::min<uint64_t>(kPieceBytes, most - size)}));
    size += piece.size();
    if (hashing.valid()) hashing.get();
    if (piece.size() < kPieceBytes) return hash.update(piece), size;
    hashing = std::async(std::launch::async | std::launch::deferred, [&hash, piece] { hash.update(piece); });
  }
}

Content hash_all(ByteStream& bytes) {
  Sha256 hash;
  const uint64_t size = hash_up_to(bytes, std::numeric_limits<uint64_t>::max(), hash);
  Content content;
  content.sha256 = hash.finish_hex();
  content.size = size;
  return content;
}

template <typename Use>
auto with_text(const store::Input& input, const Use& use) {
  FileBytes bytes(input);
  const std::unique_ptr<ByteStream> text = decompress(bytes, input.path());
  return use(text ? *text : bytes);
}

template <typename Use>
auto with_text(const Members& members, size_t index, const Use& use) {
  try {
    return with_text(*members.stream(index), use);
  } catch (const DataError& error) {
    DataFault fault = error.fault();
    name_member(members.names()[index], fault);
    throw DataError(std::move(fault));
  }
}

}  // namespace

bool is_packed(std::string_view first_bytes) { return is_compressed(first_bytes) || starts_like_zip(first_bytes); }

std::vector<Content> unpacked_contents(const store::Input& input, const pipeline::Reading& reading) {
  if (const std::unique_ptr<ClearFile> clear = decrypt(input, reading)) return unpacked_contents(*clear, reading);
  if (const auto members = Members::of(input, reading.format)) {
    std::vector<Content> contents(members->names().size());
    for (size_t i = 0; i < contents.size(); ++i) {
      contents[i] = with_text(*members, i, hash_all);
      contents[i].name = members->names()[i];
      const auto values = values_by_pattern(reading, pipeline::Supplied::From::kMember, contents[i].name);
      if (!values.empty()) contents[i].sha256 = sha256_hex(contents[i].sha256 + "/" + join(values, "/"));
    }
    return contents;
  }
  FileBytes bytes(input);
  const std::unique_ptr<ByteStream> text = reading.format->is_text ? decompress(bytes, input.path()) : nullptr;
  if (!text && !dynamic_cast<const ClearFile*>(&input)) return {};
  return {hash_all(text ? *text : bytes)};
}

std::map<uint64_t, std::string> hashes_of_starts(const store::Input& input, const std::set<uint64_t>& sizes) {
  const auto hash_each = [&](ByteStream& text) {
    std::map<uint64_t, std::string> hashes;
    Sha256 hash;
    uint64_t done = 0;
    for (const uint64_t size : sizes) {
      done += hash_up_to(text, size - done, hash);
      hashes[size] = done == size ? hash.hex_so_far() : "";
    }
    return hashes;
  };
  const auto members = Members::of(input, nullptr);
  return members && members->names().size() == 1 ? with_text(*members, 0, hash_each) : with_text(input, hash_each);
}

}  // namespace filedge::format
