// Finds out what the Watched Directory holds, and tells the Audit DB.
//
// A folder is hashed in one wave. A bucket takes several, each loaded while the next is downloaded, because its
// objects are kept from their hashing to their loading.
#pragma once

#include <unordered_set>

#include "dest/connector.h"
#include "ingest/audit/intake.h"
#include "ingest/discover/downloads.h"
#include "ingest/discover/file_choice.h"
#include "ingest/discover/known_paths.h"
#include "ingest/progress.h"
#include "ingest/run.h"
#include "store/hasher.h"

namespace filedge::ingest {

// A File up to this size is converted whole before it shares a transaction, so that a bad one never enters.
constexpr uint64_t kSmallFileBytes = 1 << 20;

// A File that is in the directory now.
struct Present {
  std::vector<ChosenFile> copies;  // more than one if it has duplicates
  uint64_t size = 0;
  std::string stand_in;  // if set, the copies have this hash: they are duplicates of a File that is no longer here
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

class Reconciler;

class Scan {
 public:
  Scan(const pipeline::Pipeline& pipeline, const RunOptions& options, audit::Intake& intake, Progress& progress,
       Summary& summary)
      : pipeline_(pipeline), options_(options), intake_(intake), progress_(progress), summary_(summary) {}

  // Starts, on other threads, to list the directory, read what its paths held before, and hash a folder's new files.
  void start(std::vector<std::string> own_files);
  // Whether to call `start` before the Destination is opened.
  bool may_start_early() const;
  // Finds what is new or has changed.
  void look(const Records& records, const dest::Ledger& ledger, const dest::TableStatus& table);

  // Hashes a wave, and lets go of the one before.
  void hash_wave(Reconciler& reconciler);
  // Registers the wave.
  // `head` is the File that a truncate table holds.
  void record_findings(const dest::Ledger& ledger, const dest::KnownFile& head);
  bool has_more() const { return !holds_back_ && hashed_count_ < to_hash_.size(); }

  const PresentFiles& present() const { return present_; }
  const KnownPaths& known_paths() const { return known_paths_; }  // as they were before this run
  // After `look`: the files that still hold bytes which had loaded before this run, each with its hash.
  std::vector<std::pair<const ChosenFile*, std::string>> loaded_files(const dest::Ledger& ledger) const;
  // Whether this run was the first to record the File.
  bool has_registered(const std::string& hash) const { return registered_.contains(hash); }

 private:
  std::string full_path(const std::string& path) const;
  void hash_what_has_changed();
  void sort_for_loading(std::vector<const ChosenFile*>& files);
  void start_hashing(const std::vector<const ChosenFile*>& files);
  void catch_up_with(const Records& records);
  void start_downloads();
  // On one of the downloading threads.
  Hashed download(const ChosenFile& file, const std::function<void(size_t)>& check) const;
  Hashed hash_local(size_t index);
  // Sets the hash that the File is known by, given that of its bytes.
  void identify(audit::Sighting& sighting, Reconciler& reconciler) const;
  std::string followed_by(const ChosenFile& file);
  // Nothing if the file has changed or cannot be read.
  Present* hash_next(Reconciler& reconciler, std::string& hash);
  Present& add_present(const std::string& hash, ChosenFile file);
  void add_stand_ins();
  void note_left_out();
  void note_unreadable(const ChosenFile& file, const Unavailable& error);
  void note_gone();
  void report(const audit::Sighting& sighting, audit::Arrival arrival);

  const pipeline::Pipeline& pipeline_;
  const RunOptions& options_;
  audit::Intake& intake_;
  Progress& progress_;
  Summary& summary_;

  // Read before the listing, so that a File that arrives after it is not taken to be gone.
  std::vector<audit::Record> waiting_before_;

  Choice choice_;
  double listed_at_ = 0;
  KnownPaths known_paths_;
  std::optional<std::unordered_map<std::string, std::string>> python_hashes_;  // by name; read on first use
  std::vector<const ChosenFile*> to_hash_;
  std::unordered_map<const ChosenFile*, audit::KnownPath> doubtful_;  // those of them that only need a second look
  size_t hashed_count_ = 0;
  bool is_taken_over_ = false;
  bool takes_one_wave_ = true;
  bool holds_back_ = false;                            // the files after one that cannot be read
  std::unordered_set<std::string> unfinished_hashes_;  // what the files that are being written held before
  std::unordered_set<std::string> registered_;
  std::vector<Present*> wave_;
  std::vector<audit::Sighting> sightings_;
  std::vector<std::pair<std::string, std::string>> newly_passed_over_;
  PresentFiles present_;
  // Last, because their threads use the rest.
  store::Hasher hasher_;
  std::future<void> listing_;
  std::optional<Downloads> downloads_;
};

}  // namespace filedge::ingest
