// One File's rows for a Destination, with the checks that need the whole File.
#pragma once

#include "dest/connector.h"
#include "format/rows/file_reader.h"
#include "ingest/audit/intake.h"
#include "ingest/discover/manifest_file.h"
#include "ingest/erasure/erased_rows.h"
#include "ingest/load/delivered_file.h"
#include "ingest/load/gaps.h"
#include "ingest/load/memory.h"
#include "ingest/progress.h"
#include "ingest/quarantine/bad_rows.h"

namespace filedge::ingest {

// The stream ends only if the File is still the one that was hashed, agrees with its manifest, and passes the
// pipeline's checks. Otherwise it throws FileChanged or DataError, so nothing can be committed.
// Rows that are quarantined are durable in their sidecar by the time that it ends.
class FileRows : public dest::RowSource {
 public:
  // All that these refer to must outlive it.
  struct Sources {
    const pipeline::Pipeline& pipeline;
    const delivery::Delivery& file;
    const audit::Record& record;
    std::string path;
    DeliveredFile& delivered;
    const ManifestFile& sidecar;
    Memory& memory;
    const RunSetup& setup;
    audit::Intake& intake;
    Progress& progress;
  };

  // The File is read by `memory_state`, which may be ahead of what is stored.
  FileRows(Sources sources, SharedMemoryState memory_state, int threads);

  // Reads the whole File now and closes it, unless its rows take more than `most_bytes`. Returns what they take.
  std::optional<size_t> try_to_hold(size_t most_bytes);

  void rewind() override;
  std::optional<rows::Batch> next() override;
  std::vector<uint64_t> digests(const rows::Batch& batch) const override {
    return rows::row_digests(setup_.columns, batch);
  }
  void fill_in(dest::LedgerEntry& entry) const override;
  dest::Facts facts_to_commit(const dest::Facts& stored) override;
  bool answer(const delivery::Question& question) override;
  void check_can_replace(const dest::KnownFile& earlier) override;
  void keep_out(const std::string& erasure) override;

  // With what the File has taught, once all of it is read.
  const SharedMemoryState& memory_state() const { return after_; }
  // After its commit: those that no File before it had.
  const std::vector<std::string>& new_columns() const { return new_columns_; }
  const audit::Checked& checked() const { return checked_; }
  std::optional<std::string> quarantine_faults() const { return bad_rows_ ? bad_rows_->first_faults() : std::nullopt; }

 private:
  std::optional<rows::Batch> next_whole();
  std::optional<rows::Batch> read();
  void check_whole_file();
  void apply_checks();
  void forget_bad_rows();
  void publish_bad_rows();
  void report(double fraction, int64_t rows);

  const pipeline::Pipeline& pipeline_;
  const audit::Record& record_;
  std::string path_;
  DeliveredFile& delivered_;
  const ManifestFile& sidecar_;
  Memory& memory_;
  const RunSetup& setup_;
  audit::Intake& intake_;
  Progress& progress_;
  SharedMemoryState used_;
  SharedMemoryState after_;
  std::vector<std::string> new_columns_;
  rows::ReadOptions options_;

  std::optional<BadRows> bad_rows_;  // only if there is a quarantine, or the File had one
  std::optional<Gaps> gaps_;         // only under upsert
  pipeline::Checks checks_;
  std::optional<DataFault> failed_check_;
  audit::Checked checked_;
  std::shared_ptr<const store::Input> file_;
  std::optional<rows::FileReader> reader_;
  bool reader_is_at_start_ = false;
  bool has_warned_ = false;
  std::optional<std::vector<rows::Batch>> held_;
  size_t next_held_ = 0;
  std::optional<rows::Batch> unsent_;  // what batch_size, or an erased row, cut off
  ErasureFilter erasures_;
  bool has_given_rows_ = false;
  uint64_t digest_ = 0;  // of all its rows, erased ones too
  int64_t bytes_reported_ = 0;
  int64_t rows_reported_ = 0;
};

}  // namespace filedge::ingest
