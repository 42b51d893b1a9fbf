#pragma once

#include "format/table.h"

namespace filedge::format {

std::unique_ptr<Table> open_csv(const TableRequest& request);

}  // namespace filedge::format
