// A File that waits to load, as far as deciding about it goes.
#pragma once

#include <optional>
#include <vector>

#include "dest/delivery/ledger.h"
#include "dest/delivery/partition.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::delivery {

// Why it waits.
enum class Cause : uint8_t {
  kDelivered,
  kRequested,  // an operator asked for it to be loaded again
  kReturned,   // its path has gone back to these bytes
  kRepeated,   // by age: these bytes have come under a new name, after another File
};

// A member of an archive, or a File that `compact` merged.
struct Piece {
  std::string name;  // empty if it has no records, or offsets tell it from others of its name
  std::string sha256;
};

// A File that its path held before, or that it was renamed from.
struct Earlier {
  std::string hash;
  int64_t size = 0;  // as delivered; 0 if that is not known
  bool was_committed = false;
  int64_t position = 0;
};

struct Delivery {
  std::string hash;
  int64_t generation = 1;
  int64_t position = 0;
  Cause cause = Cause::kDelivered;
  Origin origin;
  std::string directory;
  Partition partition;
  std::vector<Piece> members;  // only if there are several
  std::vector<Piece> merged;
  bool has_offsets = false;      // its manifest has; they tell it from other Files of the same name
  std::vector<Earlier> follows;  // the latest first, back to one that has had rows
  std::string later_hash;        // snapshots: of the latest file seen whose name differs only by a later date
  std::string mends;             // upsert: of the File whose quarantined rows it brings back

  bool is_packed() const { return origin.text.sha256 != hash; }
};

// The same for pipelines that take the same values from the same bytes.
std::string reading_digest(const pipeline::Reading& reading);

// Whether a File of this origin is in the table as another pipeline reads it, and not as `ours` does.
bool is_read_differently(const Origin& loaded, const Origin& ours);

}  // namespace filedge::delivery
