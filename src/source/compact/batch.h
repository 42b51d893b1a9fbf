// One large File in the making, with its manifest.
#pragma once

#include <span>
#include <string>

#include "base/json.h"
#include "source/compact/input_file.h"
#include "source/compact/journal.h"

namespace filedge::compact {

// The same Files in the same order give the same bytes.
class Batch {
 public:
  // `staging` must outlive it.
  Batch(landing::FileName name, const landing::Staging& staging);

  // Takes a File that was checked, or returns false if the manifest has no room left for it. After a throw the batch
  // may hold a part of the File, and must be dropped.
  bool add(const InputFile& file);

  int64_t size() const { return std::ssize(record_.inputs); }
  const Contents& contents() const { return contents_; }
  // Empty if all its Files have offsets, for then no line is ever taken for one that was sent again.
  std::span<const uint64_t> line_hashes() const {
    return needs_line_hashes_ ? line_hashes_ : std::span<const uint64_t>();
  }

  // Call once.
  landing::Parcel finish(const std::string& run_id);
  BatchRecord& record() { return record_; }

 private:
  const landing::Staging& staging_;
  BatchRecord record_;
  landing::FileWriter data_;
  int64_t started_at_;
  Contents contents_;
  LineHashes line_hashes_;
  bool needs_line_hashes_ = false;
  Json inputs_ = Json::array();
  size_t inputs_bytes_ = 0;
  std::pair<std::string, std::string> job_;  // that of all its Files, if they have the same
};

}  // namespace filedge::compact
