// Where Files were moved to. A move is recorded before it begins, so that any run can finish it.
#pragma once

#include <span>

#include "ingest/audit/worker.h"

namespace filedge::audit {

struct ArchivedFile {
  int64_t id = 0;
  std::string hash;
  std::string directory;  // absolute
  std::string path;       // inside it
  std::string location;   // where it goes; absolute
};

// Those whose move is done, oldest first. Given a hash, only the copies of that File.
std::vector<ArchivedFile> archived_files(Database& database, const std::string& pipeline,
                                         const std::optional<std::string>& hash = std::nullopt);

class ArchiveLog {
 public:
  // All must outlive it.
  ArchiveLog(Database& database, const RunIdentity& identity, const Worker& worker)
      : database_(database), identity_(identity), worker_(worker) {}

  // Returns those that no other worker is moving, with their ids.
  std::vector<ArchivedFile> begin(std::span<const ArchivedFile> files);
  // The moves out of this directory that dead workers had begun. They are this worker's from now on.
  std::vector<ArchivedFile> take_over();
  void finish(std::span<const ArchivedFile> moved, std::span<const ArchivedFile> given_up);

  // Of this pipeline's moves.
  bool has_any();
  bool has_location(const std::string& location);

 private:
  std::vector<ArchivedFile> own_moves();

  Database& database_;
  const RunIdentity& identity_;
  const Worker& worker_;
};

}  // namespace filedge::audit
