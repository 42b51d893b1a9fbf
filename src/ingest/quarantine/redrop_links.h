#pragma once

#include "ingest/audit/worker.h"

namespace filedge::ingest {

// Links each loaded redrop File to its original, by the note beside that one's sidecar, and so settles those rows.
// Rows that proved bad again count in the redrop's own quarantine.
void link_redrops(audit::Database& database, const audit::RunIdentity& identity);

// The hash of the File whose quarantined rows it has. Throws DataError if that cannot be told.
std::string original_of_redrop(audit::Database& database, const audit::Record& redrop);

}  // namespace filedge::ingest
