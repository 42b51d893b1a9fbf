#pragma once

#include "streamt/project/project.h"

namespace filedge::project {

// Checks that names and topics are not shared and that every reference leads somewhere, but not in a circle.
// Leaves the models in the order in which they can start, and the project indexed.
void link(Project& project, Diagnostics& diagnostics);

}  // namespace filedge::project
