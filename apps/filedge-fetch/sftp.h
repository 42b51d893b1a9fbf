// filedge-fetch for a source of the type sftp.
#pragma once

#include "base/config/node.h"
#include "cli/source_flags.h"

namespace filedge::app {

// Returns the exit code.
int fetch_by_sftp(const config::Node& entry, const cli::SourceFlags& flags);

}  // namespace filedge::app
