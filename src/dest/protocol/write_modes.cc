#include "dest/protocol/write_modes.h"

#include <algorithm>

namespace filedge::dest {

using pipeline::WriteMode;

bool is_ordered(WriteMode mode) { return mode != WriteMode::kAppend; }

RowSteps row_steps(const pipeline::Pipeline& pipeline, std::span<const KnownFile> entries) {
  RowSteps steps;
  if (pipeline.reading.cdc) steps.way = RowSteps::Way::kMerge;
  for (const KnownFile& file : entries) {
    const State state = file.entry.state;
    if (state == State::kLoaded) steps.written.push_back(file);
    // A reload takes out its earlier rows even if the ledger has lost sight of them.
    const bool is_reload = state == State::kLoaded && file.entry.generation > 1;
    if (is_reload || state == State::kReplaced || state == State::kUndone) steps.deleted.push_back(file.hash);
  }
  if (steps.written.empty()) return steps;
  if (pipeline.overwrites()) return {.written = steps.written, .way = RowSteps::Way::kOverwrite};
  if (pipeline.write_mode == WriteMode::kTruncate) return {.deletes_all = true, .written = {steps.written.back()}};
  return steps;
}

HeadFile head_after(WriteMode mode, HeadFile head, std::span<const KnownFile> entries,
                    const std::optional<Overwriting>& overwriting) {
  for (const KnownFile& file : entries) {
    if (!is_ordered(mode) || file.entry.state != State::kLoaded) continue;
    // By its name a snapshot may be the latest, though it was seen first.
    const bool is_latest =
        overwriting ? overwriting->is_latest : mode == WriteMode::kTruncate || file.entry.position >= head.position;
    head = {std::max(head.position, file.entry.position), is_latest ? file.hash : head.hash};
  }
  return head;
}

}  // namespace filedge::dest
