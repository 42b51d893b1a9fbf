// What a pipeline remembers: what its Files have settled about their columns, and how those are protected.
//
// It is kept in the Destination and committed with the rows. So all workers agree on it, and it outlives the Audit DB.
#pragma once

#include <mutex>

#include "dest/connector.h"
#include "format/rows/memory.h"
#include "ingest/load/run_setup.h"

namespace filedge::ingest {

// The memory at one moment.
struct MemoryState {
  rows::Memory facts;
  std::string text;  // as it is stored
};

using SharedMemoryState = std::shared_ptr<const MemoryState>;

SharedMemoryState memory_state_of(rows::Memory facts);
// `before` itself if nothing was learned.
SharedMemoryState with_learned(const SharedMemoryState& before, rows::Memory learned);

// Facts that name the File as the one which settled each convention that differs between the two.
dest::Facts teachings(const pipeline::Pipeline& pipeline, const std::string& hash, const MemoryState& before,
                      const MemoryState& after);

// For an undo: what that File settled is put in doubt. With no row left to contradict, the next File is a first one.
dest::FactChange forgetting(const pipeline::Pipeline& pipeline, const std::string& hash, bool is_only_file);

// For a migration: what is known of these columns follows them to their new names, which the pipeline declares.
dest::FactChange renaming(const pipeline::Pipeline& pipeline, std::vector<dest::Rename> renames);

// Throws ConfigError if the table's values are not protected as the pipeline would protect them. `stored` is that fact.
void check_protection(const pipeline::Pipeline& pipeline, dest::Connector& connector, const std::string& stored);

// Another File has taught something since this one was read. Read it again.
class Outdated : public std::exception {};

// Safe from several threads.
class Memory {
 public:
  // Throws as check_protection.
  Memory(const pipeline::Pipeline& pipeline, dest::Connector& connector, const RunSetup& setup);

  // Whether no File has loaded since memory has been kept.
  bool is_blank() const { return is_blank_; }
  SharedMemoryState latest();
  // Whether a commit may set out to store this without waiting for others: none in this run has proposed anything else.
  bool propose(const MemoryState& after);
  // After a commit.
  void note_stored(const SharedMemoryState& stored);

  // For a File that was read by `used` and leaves `after`. Throws Outdated.
  dest::Facts facts_to_commit(const std::string& hash, const dest::Facts& stored, const MemoryState& used,
                              const MemoryState& after);

 private:
  const pipeline::Pipeline& pipeline_;
  std::string name_;  // of its fact
  int64_t migrated_at_;
  bool is_blank_ = false;
  dest::Facts unstored_setup_;  // each of the run's commits brings it, since any may be the first
  std::string protection_seen_;
  std::string protection_;
  std::mutex mutex_;
  SharedMemoryState latest_;
  std::string proposed_;
};

}  // namespace filedge::ingest
