#include "dest/protocol/write_modes.h"

#include <algorithm>

namespace filedge::dest {

using pipeline::WriteMode;

bool is_ordered(WriteMode mode) { return mode != WriteMode::kAppend; }

RowSteps row_steps(WriteMode mode, std::span<const KnownFile> entries) {
  RowSteps steps{.merges = mode == WriteMode::kCdc};
  for (const KnownFile& file : entries) {
    const State state = file.entry.state;
    if (state == State::kLoaded) steps.written.push_back(file);
    // A reload takes out its earlier rows even if the ledger has lost sight of them.
    const bool is_reload = state == State::kLoaded && file.entry.generation > 1;
    if (is_reload || state == State::kReplaced || state == State::kUndone) steps.deleted.push_back(file.hash);
  }
  if (mode == WriteMode::kTruncate && !steps.written.empty())
    return {.deletes_all = true, .written = {steps.written.back()}};
  return steps;
}

HeadFile head_after(WriteMode mode, HeadFile head, std::span<const KnownFile> entries) {
  for (const KnownFile& file : entries) {
    if (!is_ordered(mode) || file.entry.state != State::kLoaded) continue;
    // By its name a snapshot may be the latest, though it was seen first.
    if (mode == WriteMode::kTruncate || file.entry.position >= head.position)
      head = {std::max(head.position, file.entry.position), file.hash};
  }
  return head;
}

}  // namespace filedge::dest
