#pragma once

#include "format/format.h"

namespace filedge::format {

extern const Format kNdjson;

}  // namespace filedge::format
