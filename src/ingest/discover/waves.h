// A run's third step: hashing.
//
// A folder is hashed in one wave. A bucket takes several, each loaded while the next is downloaded, because its
// objects are kept from their hashing to their loading.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ingest/discover/downloads.h"
#include "ingest/discover/triage.h"
#include "ingest/reconcile.h"
#include "store/hasher.h"

namespace filedge::ingest {

struct Wave {
  std::vector<audit::Sighting> sightings;
  std::vector<std::pair<std::string, std::string>> passed_over;  // new paths that cannot be read, with the reasons
};

// Starts to hash these files of a folder, on other threads.
void start_hashing(const RunContext& run, const std::vector<const ChosenFile*>& files, store::Hasher& hasher);

// All that it is given must outlive it.
class Waves {
 public:
  // Starts on the files that are to be hashed.
  Waves(const RunContext& run, Listing& listing, const Triage& triage, Reconciler& reconciler, store::Hasher& hasher);

  // Adds the next wave's Files to `files`, and lets go of the objects of the one before.
  Wave next(PresentFiles& files);

  bool has_more() const { return !holds_back_ && !is_complete(); }
  bool is_complete() const { return hashed_count_ == triage_.to_hash.size(); }

 private:
  // On one of the downloading threads.
  Hashed download(const ChosenFile& file, const std::function<void(size_t)>& check) const;
  Hashed hash_local(const ChosenFile& file);
  // Nothing if the file has changed or cannot be read.
  Present* hash_next(PresentFiles& files, Wave& wave);
  // Sets the hash that the File is known by, given that of its bytes.
  void identify(audit::Sighting& sighting, const PresentFiles& present) const;
  void note_unreadable(const ChosenFile& file, const Unavailable& error, Wave& wave);

  const RunContext& run_;
  Listing& listing_;
  const Triage& triage_;
  Reconciler& reconciler_;
  store::Hasher& hasher_;
  size_t hashed_count_ = 0;
  bool takes_one_wave_ = true;
  bool holds_back_ = false;             // the files after one that cannot be read
  std::vector<Present*> objects_;       // of the last wave
  std::optional<Downloads> downloads_;  // last, because its threads use the rest
};

}  // namespace filedge::ingest
