#pragma once

#include <map>
#include <vector>

#include "dest/protocol/kept_values.h"

namespace filedge::dest {

// The batch with these operations, and with each Patch applied to its row. Columns that do not change are shared.
rows::Batch patched(rows::Batch batch, std::vector<rows::Operation> operations,
                    const std::map<size_t, const Patch*>& patches, const pipeline::Reading& reading);

}  // namespace filedge::dest
