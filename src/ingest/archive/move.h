// Moves one loaded File and its manifest, and never a newer File that has taken its name.
//
// A local File is first renamed to a hidden name in its own folder, where no sender can change it, and is hashed there.
// An object is hashed, copied, and removed only if it is still the same version.
#pragma once

#include "ingest/audit/archive_log.h"

namespace filedge::ingest {

// Both return whether the File is now at its location. If not, it is back in the Watched Directory. They throw
// Unavailable, and then leave the move for `resume_move`. The location's folder is not yet synced.
bool move_to_archive(const audit::ArchivedFile& file);
bool resume_move(const audit::ArchivedFile& file);

}  // namespace filedge::ingest
