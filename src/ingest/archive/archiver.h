// Moves Files that have loaded out of the Watched Directory, and finds them again.
#pragma once

#include "ingest/audit/archive_log.h"
#include "ingest/discover/listing.h"

namespace filedge::ingest {

// Throws ConfigError if Files that are archived would be taken for new ones.
void check_archive_is_apart(const pipeline::Pipeline& pipeline, const std::string& canonical_directory);

// Calls throw Unavailable.
class Archiver {
 public:
  Archiver(const RunContext& run, audit::Database& audit, const audit::RunIdentity& identity,
           const audit::Worker& worker)
      : run_(run), audit_(audit), identity_(identity), log_(audit, identity, worker) {}

  // Those of dead workers, also if the pipeline no longer has an archive. A failure is thrown after the loading.
  void finish_interrupted_moves();
  // In a folder that is no longer the archive. Their paths may give other values than they did.
  void leave_out_archived_files(Listing& listing);
  // Of the Files that wait to be loaded again, and are not present.
  void add_archived_copies(const Listing& listing, PresentFiles& present);
  void archive_loaded_files(const Listing& listing);

 private:
  void carry_out(const std::vector<audit::ArchivedFile>& files, bool (*move)(const audit::ArchivedFile&));

  const RunContext& run_;
  audit::Database& audit_;
  const audit::RunIdentity& identity_;
  audit::ArchiveLog log_;
  std::optional<Unavailable> failure_;  // of an interrupted move; it must not hold up the loading
};

}  // namespace filedge::ingest
