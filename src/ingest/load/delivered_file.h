// A hashed File's bytes as the formats take them: decrypted, once, if the pipeline has `pgp`.
#pragma once

#include <memory>

#include "format/pgp/clear_file.h"
#include "ingest/pipeline/pipeline.h"
#include "store/hashed_file.h"

namespace filedge::ingest {

// A redrop File has no signature, so under signed_by it must be just as `redrop-quarantine` wrote it. Throws DataError.
void check_redrop_is_ours(const pipeline::Pipeline& pipeline, const std::string& sha256);

class DeliveredFile {
 public:
  // `pipeline` and `fingerprint` must outlive it.
  DeliveredFile(const pipeline::Pipeline& pipeline, std::string path, const store::Fingerprint& fingerprint)
      : pipeline_(pipeline), path_(std::move(path)), fingerprint_(fingerprint) {}

  // Throws DataError, ConfigError, or what a HashedFile throws.
  std::shared_ptr<const store::Input> open();
  // Frees what was decrypted.
  void close() { clear_.reset(); }
  void confirm_unchanged() const { store::confirm_unchanged(path_, fingerprint_); }

  const store::Fingerprint& fingerprint() const { return fingerprint_; }
  // These two are known once it is open.
  bool is_wrapped() const { return clear_ != nullptr; }
  const std::string& signer() const { return signer_; }

 private:
  const pipeline::Pipeline& pipeline_;
  std::string path_;
  const store::Fingerprint& fingerprint_;
  std::shared_ptr<const format::ClearFile> clear_;
  std::string signer_;
};

}  // namespace filedge::ingest
