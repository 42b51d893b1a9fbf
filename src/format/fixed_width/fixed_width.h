#pragma once

#include "format/format.h"

namespace filedge::format {

extern const Format kFixedWidth;

std::unique_ptr<Table> open_fixed_width(const TableRequest& request);

}  // namespace filedge::format
