#pragma once

#include "dest/warehouse/committer.h"

namespace filedge::dest::warehouse {

// As Backend::census. `is_atomic` is the Committer's. Throws NoSuchTable.
Census take_census(const Workspace& workspace, Service& service, bool is_atomic, const Scan* scan);

}  // namespace filedge::dest::warehouse
