// Reads a loaded File again as it was read then, which may have been with another config.
#pragma once

#include "format/rows/file_reader.h"
#include "ingest/audit/database.h"
#include "ingest/proof/values/row_keys.h"

namespace filedge::proof {

struct FileRow {
  uint64_t key;  // these two as RowKeys gives them
  const std::string& marks;
  const rows::Place& place;
  const pipeline::Reading& reading;
  const rows::Batch& batch;
  size_t index;  // in the batch
};

struct RowSink {
  std::function<void()> start;  // before each pass: the rows so far do not count
  std::function<void(const FileRow&)> add;
  // NDJSON only: integers to read besides the declared columns, which they follow in the batch.
  std::vector<std::string> extra_sources;
};

class Rereader {
 public:
  // All must outlive it.
  Rereader(const pipeline::Pipeline& pipeline, audit::Database& database, const dest::Census& census,
           const Layouts& layouts);

  // Gives the rows that went to the table, less those that were erased. Returns why it could not, if so. Throws what
  // the Input throws.
  std::optional<std::string> read(const audit::Record& record, const store::Input& input, const RowSink& sink);

  // Whether that File was read with a config whose variables may have had other values.
  bool depends_on_variables(const std::string& hash) const {
    return with_variables_.contains(&layouts_.of(census_.ledger.at(hash)));
  }

 private:
  struct Way {
    pipeline::Reading reading;
    const rows::Memory* memory;
  };
  // How much of the ledger's entry a pass has borne out.
  enum class Fit { kNone, kCount, kAll };

  const std::vector<Way>& ways_for(const Layout& layout);
  pipeline::Reading with_todays_keys(pipeline::Reading reading) const;
  std::vector<std::string> erasures_of(const dest::LedgerEntry& entry) const;
  Fit pass(const Way& way, const audit::Record& record, const store::Input& input, const RowSink& sink);

  const pipeline::Pipeline& pipeline_;
  audit::Database& database_;
  const dest::Census& census_;
  const Layouts& layouts_;
  rows::Memory conventions_;
  std::map<const Layout*, std::vector<Way>> ways_;
  std::set<const Layout*> with_variables_;
  RowKeys keys_;
};

}  // namespace filedge::proof
