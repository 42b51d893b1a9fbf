// Finds a key that a File has twice, in memory that hardly grows with the File.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "base/file.h"
#include "format/rows/column_builder.h"

namespace filedge::rows {

// A row's key, as 96 bits of a hash that is seeded anew in each process.
struct RowKey {
  uint64_t hash = 0;
  uint32_t more_hash = 0;
  uint32_t member = 0;  // counted in the File's order
  int64_t place = 0;    // its line there, or its row in a format without lines

  // Nothing if a part of the key is NULL, which as in SQL equals no other.
  static std::optional<RowKey> of(std::span<const Converted> columns, size_t row, std::string& scratch);
};

class UniqueKeys {
 public:
  // In the File's order. Both throw Unavailable if the scratch disk is full.
  void add(std::span<const RowKey> keys);
  // The first row that repeats a key, after the row that had it before.
  std::optional<std::pair<RowKey, RowKey>> first_repeat() const;

 private:
  // The keys whose hashes start alike, which are searched together.
  struct Bucket {
    std::vector<uint64_t> chunks;  // their offsets on the disk
    std::vector<RowKey> rest;
  };

  std::optional<std::pair<RowKey, RowKey>> first_repeat_in(const Bucket& bucket) const;

  std::array<Bucket, 256> buckets_;
  std::optional<File> disk_;
  uint64_t bytes_on_disk_ = 0;
};

}  // namespace filedge::rows
