// Under upsert and replace: the rows of a loaded File that the table does not hold, because other rows stand for them.
// They are kept as a fact, so that what is left of the File can still be counted, and proved by its digest.
#pragma once

#include "dest/delivery/ledger.h"

namespace filedge::delivery {

constexpr const char* kDisplacedPrefix = "displaced/";

std::string displaced_fact(std::string_view hash);

struct Displaced {
  int64_t count = 0;
  std::optional<uint64_t> digest = 0;  // nothing if some went unseen

  // None, unless `facts` has some for this generation.
  static Displaced of(const std::string& hash, const LedgerEntry& entry, const Facts& facts);
  static Displaced all_of(const LedgerEntry& entry);

  // The fact's value.
  std::string to_string(const LedgerEntry& entry) const;
  int64_t rows_left(const LedgerEntry& entry) const { return entry.row_count - entry.erased_count - count; }
};

}  // namespace filedge::delivery
