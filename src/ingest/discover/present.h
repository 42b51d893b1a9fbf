// The Files that a run finds, and those that the Audit DB has.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ingest/audit/intake.h"
#include "ingest/discover/file_choice.h"
#include "ingest/discover/manifest_file.h"
#include "store/hashed_file.h"

namespace filedge::ingest {

// A File up to this size is converted whole before it shares a transaction, so that a bad one never enters.
constexpr uint64_t kSmallFileBytes = 1 << 20;

// A File that is in the directory now.
struct Present {
  std::vector<ChosenFile> copies;  // more than one if it has duplicates
  uint64_t size = 0;
  std::string stand_in;     // if set, the copies have this hash: they are duplicates of a File that is no longer here
  std::string archived_at;  // if set, it is read from there, and its one copy has the path that it came by
  std::optional<store::Fingerprint> fingerprint;           // if this run hashed it; for an object, this wave
  std::unordered_map<std::string, ManifestFile> sidecars;  // by path: those that were downloaded with it
};

// By content hash. Files that were loaded before and have not changed are present only under truncate.
using PresentFiles = std::unordered_map<std::string, Present>;

// What the Audit DB has, by content hash. Most Files are long loaded, and their records are not read.
struct Records {
  audit::FlatMap<int64_t> all;  // as Intake::loaded_generations
  std::unordered_map<std::string, audit::Record> uncommitted;
};

inline Present& add_present(PresentFiles& files, const std::string& hash, ChosenFile file) {
  Present& present = files[hash];
  present.size = file.stamp.size;
  present.copies.push_back(std::move(file));
  return present;
}

inline bool waits(const audit::Record& record) {
  return record.state == audit::State::kPending || record.state == audit::State::kFailed;
}

}  // namespace filedge::ingest
