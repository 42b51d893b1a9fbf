#pragma once

#include <string>

#include "base/file.h"
#include "ingest/audit/intake.h"
#include "ingest/progress.h"
#include "ingest/run.h"
#include "store/store.h"

namespace filedge::ingest {

// What the steps of a run share.
struct RunContext {
  const pipeline::Pipeline& pipeline;
  const RunOptions& options;
  std::string canonical_directory;
  audit::Intake& intake;
  Progress& progress;
  Summary& summary;

  std::string full_path(const std::string& path) const { return join_path(options.directory, path); }
  bool is_in_bucket() const { return store::is_remote(options.directory); }
};

}  // namespace filedge::ingest
