// One pass over the table, which adds up each File's rows.
#pragma once

#include "dest/connector.h"
#include "ingest/proof/values/layouts.h"

namespace filedge::proof {

struct Sums {
  uint64_t digest = 0;
  uint64_t keys = 0;  // of RowKeys
};

struct TableValues {
  dest::Census census;
  std::optional<Layouts> layouts;              // unless the table does not exist
  std::unordered_map<std::string, Sums> sums;  // by hash, of the ledger's Files

  Sums sums_of(const std::string& hash) const { return sums.contains(hash) ? sums.at(hash) : Sums(); }
};

// The keys take longer, and are needed only to compare with the Files.
TableValues read_table_values(const pipeline::Pipeline& pipeline, bool with_keys);

}  // namespace filedge::proof
