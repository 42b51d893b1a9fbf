#pragma once

#include "dest/kinds.h"

namespace filedge::dest {

extern const Kind kDatabricks;

}  // namespace filedge::dest
