// Under upsert and replace: which of the loaded Files are later than one that is about to load.
#pragma once

#include "dest/delivery/known.h"

namespace filedge::delivery {

// Some Files, as ranges of their positions, both ends included.
using Positions = std::vector<std::pair<int64_t, int64_t>>;

// False if no loaded File can be later. `known` has what `add_lookups` names.
bool may_be_late(const KnownFile& file, const Known& known);

// By the dates in their names or their copies', else by their positions, as if it had this one. `all` has every entry,
// and every latest_copy_fact.
Positions later_than(const KnownFile& file, int64_t position, const Known& all);

// The series_fact once it has loaded, if that changes. `all` may be empty unless it `may_be_late`.
Facts series_after(const KnownFile& file, const Known& known, const Known& all);

}  // namespace filedge::delivery
