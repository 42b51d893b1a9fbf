#pragma once

#include "dest/kinds.h"

namespace filedge::dest {

extern const Kind kPostgres;

}  // namespace filedge::dest
