#include "format/rows/checks/unique_keys.h"

#include <xxhash.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/random.h"
#include "base/scratch_file.h"
#include "base/stop.h"

namespace filedge::rows {
namespace {

constexpr size_t kKeysPerChunk = 2'048;
constexpr size_t kChunkBytes = kKeysPerChunk * sizeof(RowKey);

// By open addressing. No row has the place 0, which marks a free slot.
class KeySet {
 public:
  // Returns the equal key, if there is one already.
  const RowKey* add(const RowKey& key) {
    if (2 * ++count_ > slots_.size()) grow();
    RowKey& slot = slot_for(key);
    if (slot.place != 0) return &slot;
    slot = key;
    return nullptr;
  }

 private:
  RowKey& slot_for(const RowKey& key) {
    for (uint64_t at = key.hash;; ++at) {
      RowKey& slot = slots_[at & (slots_.size() - 1)];
      if (slot.place == 0 || (slot.hash == key.hash && slot.more_hash == key.more_hash)) return slot;
    }
  }

  void grow() {
    for (const RowKey& key : std::exchange(slots_, std::vector<RowKey>(std::max<size_t>(4 * slots_.size(), 16)))) {
      if (key.place != 0) slot_for(key) = key;
    }
  }

  std::vector<RowKey> slots_;
  size_t count_ = 0;
};

}  // namespace

std::optional<RowKey> RowKey::of(std::span<const Converted> columns, size_t row, std::string& scratch) {
  static const uint64_t seed = random_number();
  scratch.clear();
  for (const Converted& column : columns) {
    if (column.is_null(row)) return std::nullopt;
    scratch.append(column.bytes(row)).push_back('\0');  // no text holds one, and other values have one size
  }
  const XXH128_hash_t hash = XXH3_128bits_withSeed(scratch.data(), scratch.size(), seed);
  return RowKey{hash.low64, static_cast<uint32_t>(hash.high64)};
}

void UniqueKeys::add(std::span<const RowKey> keys) {
  for (const RowKey& key : keys) {
    Bucket& bucket = buckets_.at(key.hash >> 56);
    bucket.rest.push_back(key);
    if (bucket.rest.size() < kKeysPerChunk) continue;
    if (!disk_) disk_ = new_scratch_file();
    on_scratch_disk([&] { disk_->write({reinterpret_cast<const char*>(bucket.rest.data()), kChunkBytes}); });
    bucket.chunks.push_back(std::exchange(bytes_on_disk_, bytes_on_disk_ + kChunkBytes));
    bucket.rest.clear();
  }
}

std::optional<std::pair<RowKey, RowKey>> UniqueKeys::first_repeat_in(const Bucket& bucket) const {
  KeySet seen;
  std::vector<RowKey> chunk(bucket.chunks.empty() ? 0 : kKeysPerChunk);
  for (size_t i = 0; i <= bucket.chunks.size(); ++i) {
    const bool is_on_disk = i < bucket.chunks.size();
    if (is_on_disk)
      on_scratch_disk([&] { disk_->read_at(bucket.chunks[i], {reinterpret_cast<char*>(chunk.data()), kChunkBytes}); });
    for (const RowKey& key : is_on_disk ? chunk : bucket.rest) {
      if (const RowKey* earlier = seen.add(key)) return std::pair(*earlier, key);
    }
  }
  return std::nullopt;
}

std::optional<std::pair<RowKey, RowKey>> UniqueKeys::first_repeat() const {
  const auto order = [](const auto& repeat) { return std::tuple(repeat->second.member, repeat->second.place); };
  std::optional<std::pair<RowKey, RowKey>> first;
  for (const Bucket& bucket : buckets_) {
    throw_if_stop_requested();
    if (const auto repeat = first_repeat_in(bucket); repeat && (!first || order(repeat) < order(first))) first = repeat;
  }
  return first;
}

}  // namespace filedge::rows
