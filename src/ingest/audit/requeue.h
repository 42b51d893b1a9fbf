// An operator's request to try Files again.
#pragma once

#include "ingest/audit/database.h"

namespace filedge::audit {

enum class Requeue {
  kRetry,    // a terminal failure
  kReload,   // a committed File, whose rows are to be replaced
  kMissing,  // a committed File that the ledger lacks
};

// Makes the records PENDING with no attempts, unless they have changed state meanwhile. Returns how many. Given a
// reason to waive them, the pipeline's `checks` no longer apply to these Files.
int64_t requeue(Database& database, const std::vector<Record>& records, Requeue why,
                const std::optional<std::string>& reason_to_waive = std::nullopt);

}  // namespace filedge::audit
