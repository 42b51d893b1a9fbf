// Where erased values still are, outside the table.
#pragma once

#include "ingest/audit/database.h"
#include "ingest/proof/rows/erase.h"

namespace filedge::proof {

struct Holder {
  enum class State {
    kHolds,
    kMoved,       // it held them, and is no longer at this path
    kUnsearched,  // it cannot be read
  };

  std::string path;
  bool is_sidecar = false;
  State state = State::kHolds;
};

// Among the files that runs have seen, and the sidecars. A File that is whole in the table has told there what it
// holds; the others are read.
std::vector<Holder> find_holders(const pipeline::Pipeline& pipeline, audit::Database& database, Where& where,
                                 const Erased& erased);

}  // namespace filedge::proof
