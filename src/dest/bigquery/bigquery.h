#pragma once

#include "dest/kinds.h"

namespace filedge::dest {

extern const Kind kBigQuery;

}  // namespace filedge::dest
