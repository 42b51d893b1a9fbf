#pragma once

#include "dest/warehouse/committer.h"

namespace filedge::dest::warehouse {

// As Backend::census. `is_atomic` is the Committer's. Throws NoSuchTable.
Census take_census(const Workspace& workspace, Service& service, bool is_atomic, const Scan* scan);

// `from` is the table, or some of its rows. Sets the Census's columns.
void read_values(const Target& target, Service& service, const std::string& from, const Scan& scan, Census& census);

Unavailable in_the_middle_of_a_load(const pipeline::Pipeline& pipeline);

}  // namespace filedge::dest::warehouse
