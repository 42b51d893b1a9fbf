// A map from text, for hundreds of thousands of rows that are read once and then only looked up. std::unordered_map
// takes several times as long over those, most of it in growing and in freeing its nodes.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace filedge::audit {

template <typename Value>
class FlatMap {
 public:
  using Entries = std::vector<std::pair<std::string, Value>>;

  // The keys must differ.
  explicit FlatMap(Entries entries = {})
      : entries_(std::move(entries)), slots_(std::bit_ceil(2 * entries_.size() + 1)) {
    for (size_t i = 0; i < entries_.size(); ++i) {
      const size_t hash = std::hash<std::string_view>()(entries_[i].first);
      size_t slot = wrapped(hash);
      while (slots_[slot].number != 0) slot = wrapped(slot + 1);
      slots_[slot] = {tag_of(hash), static_cast<uint32_t>(i + 1)};
    }
  }

  auto find(std::string_view key) const {
    const size_t hash = std::hash<std::string_view>()(key);
    for (size_t slot = wrapped(hash); slots_[slot].number != 0; slot = wrapped(slot + 1)) {
      const auto entry = begin() + (slots_[slot].number - 1);
      if (slots_[slot].tag == tag_of(hash) && entry->first == key) return entry;
    }
    return end();
  }

  bool contains(std::string_view key) const { return find(key) != end(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }

 private:
  struct Slot {
    uint32_t tag = 0;
    uint32_t number = 0;  // of the entry, from 1
  };

  static uint32_t tag_of(uint64_t hash) { return hash >> 32; }
  size_t wrapped(size_t slot) const { return slot & (slots_.size() - 1); }

  Entries entries_;
  std::vector<Slot> slots_;  // at least half of them free
};

}  // namespace filedge::audit
