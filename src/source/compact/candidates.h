// Which files of the source folder are to be looked at.
#pragma once

#include <string>
#include <vector>

#include "source/compact/compact.h"
#include "store/store.h"

namespace filedge::compact {

// The folder's own files, in the order in which a run would load them. Warns of names that it passes over.
std::vector<store::Entry> list_candidates(const Request& request);

}  // namespace filedge::compact
