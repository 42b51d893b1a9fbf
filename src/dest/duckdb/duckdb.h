#pragma once

#include "dest/kinds.h"

namespace filedge::dest {

extern const Kind kDuckDb;

}  // namespace filedge::dest
