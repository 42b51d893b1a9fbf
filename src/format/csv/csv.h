#pragma once

#include "format/format.h"

namespace filedge::format {

extern const Format kCsv;

std::unique_ptr<Table> open_csv(const TableRequest& request);

}  // namespace filedge::format
