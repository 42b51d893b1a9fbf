// Tells the rows of a File that were erased, as it is read again.
#pragma once

#include <unordered_map>

#include "dest/delivery/ledger.h"
#include "dest/protocol/migrations.h"
#include "ingest/erasure/erasure.h"

namespace filedge::ingest {

class ErasedRows {
 public:
  // Both must outlive it. The reading has today's names.
  ErasedRows(const pipeline::Reading& reading, const dest::Migrations& migrations)
      : reading_(reading), migrations_(migrations) {}

  // From an Erasure's text. False if it has that one already. Throws as the Fingerprinter does.
  bool add(const std::string& erasure);
  bool empty() const { return texts_.empty(); }

  // The id of an erasure that covers the row, or null.
  const std::string* covering(const rows::Batch& batch, size_t row);
  const std::string& text_of(const std::string& id) const { return texts_.at(id); }

 private:
  struct Shape {
    Shape(const Erasure& erasure, const pipeline::Reading& reading) : fingerprinter(erasure, reading) {}

    Fingerprinter fingerprinter;
    std::unordered_map<std::string, std::string> ids;  // by fingerprint
  };

  const pipeline::Reading& reading_;
  const dest::Migrations& migrations_;
  std::map<std::string, std::string> texts_;  // by id
  std::map<std::string, Shape> shapes_;
};

// Takes the erased rows out of a File's batches, and accounts for them.
class ErasureFilter {
 public:
  // All must outlive it.
  ErasureFilter(const pipeline::Reading& reading, const dest::Migrations& migrations,
                std::span<const rows::DigestColumn> columns)
      : erased_(reading, migrations), columns_(columns) {}

  bool add(const std::string& erasure) { return erased_.add(erasure); }

  // Before each pass over the File.
  void start_again();
  // Removes the erased rows at the front, and returns how many rows then come before the next erased one.
  size_t pass_front(rows::Batch& batch);

  // `entry` has the rows that were passed, and `digest` is of all.
  void account_in(delivery::LedgerEntry& entry, uint64_t& digest) const;
  // The erasures that have covered a row.
  delivery::Facts facts() const;

 private:
  ErasedRows erased_;
  std::span<const rows::DigestColumn> columns_;
  int64_t count_ = 0;
  uint64_t digest_ = 0;
  std::set<std::string> used_;
};

}  // namespace filedge::ingest
