// What each write mode does to a table, whatever the Destination. No I/O.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dest/delivery/age.h"
#include "dest/protocol/load.h"

namespace filedge::dest {

// The latest File that a mode other than append applied.
struct HeadFile {
  int64_t position = 0;
  std::string hash;

  bool operator==(const HeadFile&) const = default;
};

// How one File loads under upsert or replace. overwrite.h has the rule.
struct Overwriting {
  delivery::Positions later;  // the Files that it gives way to
  bool is_latest = false;
  bool deletes_missing = false;
  bool rewrites_all = false;  // also the rows that have not changed
};

// In this order.
struct RowSteps {
  enum class Way { kBeside, kMerge, kOverwrite };

  bool deletes_all = false;
  std::vector<std::string> deleted;  // the hashes of the Files whose rows go
  std::vector<KnownFile> written;    // the Files whose rows come
  Way way = Way::kBeside;

  bool is_empty() const { return deleted.empty() && written.empty(); }
};

// Whether the outcome depends on the order of the Files, so that a table's writers must take turns.
bool is_ordered(pipeline::WriteMode mode);

// Both are for a commit that writes these entries. They rest on nothing else, so that a warehouse can make the same
// steps again from an intent.
RowSteps row_steps(const pipeline::Pipeline& pipeline, std::span<const KnownFile> entries);
HeadFile head_after(pipeline::WriteMode mode, HeadFile head, std::span<const KnownFile> entries,
                    const std::optional<Overwriting>& overwriting);

}  // namespace filedge::dest
