#pragma once

#include "format/format.h"

namespace filedge::format {

extern const Format kFixedWidth;

}  // namespace filedge::format
