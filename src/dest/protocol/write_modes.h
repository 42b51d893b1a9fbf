// What each write mode does to a table, whatever the Destination. No I/O.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "dest/protocol/load.h"

namespace filedge::dest {

// The latest File that truncate or CDC applied.
struct HeadFile {
  int64_t position = 0;
  std::string hash;

  bool operator==(const HeadFile&) const = default;
};

// In this order.
struct RowSteps {
  bool deletes_all = false;
  std::vector<std::string> deleted;  // the hashes of the Files whose rows go
  std::vector<KnownFile> written;    // the Files whose rows come
  bool merges = false;               // by key and sequence, and not beside the others

  bool is_empty() const { return deleted.empty() && written.empty(); }
};

// Whether the outcome depends on the order of the Files, so that a table's writers must take turns.
bool is_ordered(pipeline::WriteMode mode);

// Both are for a commit that writes these entries. They rest on nothing else, so that a warehouse can make the same
// steps again from an intent.
RowSteps row_steps(pipeline::WriteMode mode, std::span<const KnownFile> entries);
HeadFile head_after(pipeline::WriteMode mode, HeadFile head, std::span<const KnownFile> entries);

}  // namespace filedge::dest
