// A SQLite file system for bulk loads. Long runs of appended pages are written and synced by other threads, while
// SQLite builds the next ones. Otherwise the copying and the final sync take as long as SQLite.
//
// A write is only ever delayed, and never past a read, a sync or an unlock, so the journal protects as before.
#pragma once

namespace filedge::dest {

// Registers it, and returns its name.
const char* write_behind_vfs();

}  // namespace filedge::dest
