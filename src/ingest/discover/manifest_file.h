// A File's manifest, under the pipeline's policy.
#pragma once

#include <memory>

#include "format/manifest/manifest.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::ingest {

class ManifestFile {
 public:
  // Looks beside the File, unless the policy is `disabled`.
  ManifestFile(const std::string& file_path, pipeline::ManifestPolicy policy);
  // For when a listing has shown whether there is one.
  ManifestFile(const std::string& file_path, pipeline::ManifestPolicy policy, bool is_listed);

  // Set when there is a valid one.
  const std::shared_ptr<const manifest::Manifest>& manifest() const { return manifest_; }

  // Throws DataError under `required`, and warns under `optional`.
  void check_validity() const;
  // Throws DataError: a valid manifest with another count shows that rows are missing, or too many.
  void check_record_count(int64_t rows_read) const;

 private:
  std::string describe(const manifest::Invalid& invalid) const;

  std::string path_;
  bool required_;
  std::shared_ptr<const manifest::Manifest> manifest_;
  std::optional<manifest::Invalid> invalid_;
};

}  // namespace filedge::ingest
