// Deleting some rows for good, on the record and without keeping their values.
#pragma once

#include "ingest/audit/database.h"
#include "ingest/proof/rows/where.h"

namespace filedge::proof {

struct Erased {
  std::map<std::string, int64_t> rows;  // by their Files' hashes
  int64_t unaccounted_rows = 0;         // that match, but belong to no loaded File, and so stay

  int64_t count() const;
};

// What `erase` would delete. Writes nothing.
Erased find_rows_to_erase(const pipeline::Pipeline& pipeline, Where& where);

// Who and why are recorded before a row goes. Safe to repeat after a crash, and beside workers. Throws ConfigError.
Erased erase(const pipeline::Pipeline& pipeline, audit::Database& database, Where& where, const std::string& reason);

}  // namespace filedge::proof
