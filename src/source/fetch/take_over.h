// Starting without a state of our own.
#pragma once

#include "source/fetch/state.h"
#include "source/landing/folder.h"

namespace filedge::fetch {

// The position for a state that is missing or only a cursor. Python Filedge's cursor may lag behind its Files, and
// says nothing of records that share its value, so its last Files are read if they are still in `watched`.
// Throws ConfigError if the state is missing though Files of ours have landed.
Position take_over(const ApiSource& source, const State& state, const landing::Folder& watched);

}  // namespace filedge::fetch
