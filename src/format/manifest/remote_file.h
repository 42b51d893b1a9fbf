// What a manifest says of a File that was copied from a server.
#pragma once

#include "format/manifest/manifest.h"

namespace filedge::manifest {

// In microseconds. Nothing for any other File.
std::optional<int64_t> modified_on_server(const Manifest& manifest);

}  // namespace filedge::manifest
