#include "store/hashed_file.h"

#include <xxhash.h>

#include <algorithm>

#include "base/random.h"
#include "base/sha256.h"
#include "base/stop.h"
#include "base/time.h"
#include "store/local/local_input.h"
#include "store/read_ahead.h"

namespace filedge::store {
namespace {

constexpr size_t kBlockBytes = kReadAlignment;

[[noreturn]] void throw_changed() { throw FileChanged("it changed while it was being read"); }

std::string_view block_at(std::span<const char> bytes, size_t start) {
  return std::string_view(bytes.data(), bytes.size()).substr(start, kBlockBytes);
}

Fingerprint::Checksum checksum(std::string_view block) {
  static const uint64_t seed = random_number();
  const XXH128_hash_t sum = XXH3_128bits_withSeed(block.data(), block.size(), seed);
  return {sum.low64, sum.high64};
}

std::shared_ptr<const StoredInput> open_if_still_there(const std::string& path) {
  std::shared_ptr<const StoredInput> input = store_of(path).open(path);
  if (!input) throw FileChanged("it was removed");
  return input;
}

Fingerprint fingerprint_of(const StoredInput& input, const std::function<void(size_t)>& on_progress) {
  Fingerprint result{.stamp = input.version().stamp, .tag = input.version().tag};
  Sha256 hash;
  const auto note_blocks = [&](std::string_view piece) {
    for (size_t at = 0; at < piece.size(); at += kBlockBytes) result.blocks.push_back(checksum(block_at(piece, at)));
  };
  // SHA-256 is the slow part and cannot be split, so the rest goes on beside it.
  read_ahead(input, note_blocks, [&](std::string_view piece) {
    throw_if_stop_requested();
    if (result.first_bytes.empty()) result.first_bytes = piece.substr(0, kFirstBytes);
    hash.update(piece);
    if (on_progress) on_progress(piece.size());
  });
  result.sha256 = hash.finish_hex();
  return result;
}

}  // namespace

Fingerprint fingerprint_file(const std::string& path, const std::function<void(size_t)>& on_progress) {
  const int64_t started = now_micros();
  const std::shared_ptr<const StoredInput> input = open_if_still_there(path);
  Fingerprint result = fingerprint_of(*input, on_progress);
  result.stamp_is_proof = result.stamp.is_proof_at(started);
  if (const auto* local = dynamic_cast<const LocalInput*>(input.get())) {
    // In this order, a writer that has just ended is seen by what it wrote.
    result.writers = local->writers();
    if (local->has_changed()) throw_changed();
  } else {
    result.copy = input;
  }
  return result;
}

HashedFile::HashedFile(const std::string& path, Fingerprint fingerprint)
    : input_(fingerprint.copy ? fingerprint.copy : open_if_still_there(path)), fingerprint_(std::move(fingerprint)) {
  if (input_->size() != fingerprint_.stamp.size) throw_changed();
}

void HashedFile::read_whole_blocks(uint64_t offset, std::span<char> buffer) const {
  input_->read_at(offset, buffer);
  for (size_t at = 0; at < buffer.size(); at += kBlockBytes) {
    if (checksum(block_at(buffer, at)) != fingerprint_.blocks[(offset + at) / kBlockBytes]) throw_changed();
  }
}

size_t HashedFile::read_at(uint64_t offset, std::span<char> buffer) const {
  if (offset >= size()) return 0;
  const uint64_t end = offset + std::min<uint64_t>(buffer.size(), size() - offset);
  const uint64_t last_boundary = end == size() ? end : end - end % kBlockBytes;

  for (uint64_t at = offset; at < end;) {
    char* out = buffer.data() + (at - offset);
    const size_t into_block = at % kBlockBytes;
    if (into_block == 0 && at < last_boundary) {
      read_whole_blocks(at, {out, last_boundary - at});
      at = last_boundary;
    } else {
      std::vector<char> block(std::min<uint64_t>(kBlockBytes, size() - (at - into_block)));
      read_whole_blocks(at - into_block, block);
      const size_t count = std::min<uint64_t>(block.size() - into_block, end - at);
      std::copy_n(block.data() + into_block, count, out);
      at += count;
    }
  }
  return end - offset;
}

void confirm_unchanged(const std::string& path, const Fingerprint& fingerprint) {
  if (is_remote(path)) return;
  const std::optional<Stamp> stamp = stamp_of(path);
  if (!stamp || stamp == fingerprint.stamp) return;
  if (stamp->size != fingerprint.stamp.size || fingerprint_file(path).sha256 != fingerprint.sha256) throw_changed();
}

}  // namespace filedge::store
