// How a failure stops needing attention without its File ever loading.
#pragma once

#include <functional>

#include "ingest/audit/worker.h"

namespace filedge::audit {

// Settles each failed File whose place a later one has taken. Under a name that had loaded before, the later one may
// as well be the next day's, so that failure stays. `has_older_rows` asks the Destination
// about the name, since the Audit DB may have been lost.
void settle_mended_files(Database& database, const RunIdentity& identity, int64_t retry_cap,
                         const std::function<bool(const Record& failed)>& has_older_rows);

// An operator's word that the File's rows are not wanted. False if it has changed state meanwhile.
bool dismiss(Database& database, const Record& record, const std::string& reason);
// Likewise, of those that are in its quarantine.
bool dismiss_quarantined_rows(Database& database, const Record& record, const std::string& reason);

}  // namespace filedge::audit
