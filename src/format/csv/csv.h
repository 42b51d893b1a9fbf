#pragma once

#include "format/format.h"

namespace filedge::format {

extern const Format kCsv;

}  // namespace filedge::format
