#include "ingest/load/delivered_file.h"

#include "base/file.h"
#include "format/pgp/pgp.h"
#include "ingest/pipeline/redrop.h"
#include "ingest/quarantine/redrop_note.h"

namespace filedge::ingest {

void check_redrop_is_ours(const pipeline::Pipeline& pipeline, const std::string& sha256) {
  if (!pipeline.reading.pgp || pipeline.reading.pgp->signed_by.empty()) return;
  const std::string& folder = pipeline.quarantine->directory;
  if (path_exists(folder) && hashes_of_redrops(folder).contains(sha256)) return;
  throw DataError({.problem = "the File is not signed, and `filedge redrop-quarantine` has not written it as it is",
                   .remedy = "Under signed_by, mend the rows in their sidecar, and redrop that"});
}

std::shared_ptr<const store::Input> DeliveredFile::open() {
  if (clear_) return clear_;
  auto file = std::make_shared<store::HashedFile>(path_, fingerprint_);
  if (pipeline::is_redrop(pipeline_, path_)) {
    check_redrop_is_ours(pipeline_, fingerprint_.sha256);
    return file;
  }
  clear_ = format::decrypt(*file, pipeline_.reading);
  if (!clear_) return file;
  signer_ = clear_->signer;
  return clear_;
}

}  // namespace filedge::ingest
