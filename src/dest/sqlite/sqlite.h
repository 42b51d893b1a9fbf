#pragma once

#include "dest/kinds.h"

namespace filedge::dest {

extern const Kind kSqlite;

}  // namespace filedge::dest
