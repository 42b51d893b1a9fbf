// The rows that `--where COLUMN=VALUE` chooses.
#pragma once

#include "dest/protocol/census.h"
#include "ingest/erasure/erasure.h"

namespace filedge::proof {

// For one thread.
class Where {
 public:
  // All conditions must hold. Values are in the clear, and read as a File's would be. Throws ConfigError.
  Where(const pipeline::Pipeline& pipeline, const std::vector<std::string>& conditions);

  // The declared columns, and for each its value as typed.
  const std::vector<size_t>& positions() const { return positions_; }
  const std::vector<std::string>& typed_values() const { return typed_values_; }
  // "email, country".
  std::string column_names() const;
  // The value as the table would hold it, in a batch of one row.
  const rows::ColumnView& value(size_t position) const;

  bool matches(const ingest::ValueAt& value_at);

  // Calls `on_match` for each such row of the table. `start` is as in a Scan. Throws ConfigError if the table has no
  // ledger, or was written with other keys.
  using OnMatch = std::function<void(std::string_view hash, const ingest::ValueAt& value_at,
                                     const rows::Stored& load_time, std::span<const rows::Stored> values)>;
  dest::Census find_rows(const std::function<void(const dest::Census&)>& start, const OnMatch& on_match);

 private:
  std::optional<dest::Narrowing> narrowing() const;

  const pipeline::Pipeline& pipeline_;
  rows::ClearBytes clear_;
  std::vector<size_t> positions_;
  std::vector<std::string> typed_values_;
  std::vector<rows::DigestColumn> forms_;
  rows::Batch values_;
  std::vector<std::string> bytes_;
};

}  // namespace filedge::proof
