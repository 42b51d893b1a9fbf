// Taking one File's rows out of the table.
#pragma once

#include "dest/connector.h"
#include "ingest/audit/database.h"

namespace filedge::proof {

class Undo {
 public:
  // Writes nothing. Throws ConfigError if this File cannot be undone. The references must outlive it.
  Undo(const pipeline::Pipeline& pipeline, audit::Database& database, audit::Record record);

  // The File's rows that the table holds now.
  int64_t row_count() const { return row_count_; }
  bool is_done() const { return is_done_; }
  // Loaded Files that, by their names, may hold rows which came back from this one's quarantine.
  std::vector<audit::Record> redropped_files() const;

  // Who and why are recorded before a row goes. Safe to repeat after a crash.
  void carry_out(const std::string& reason);

 private:
  const pipeline::Pipeline& pipeline_;
  audit::Database& database_;
  audit::Record record_;
  dest::Connector connector_;
  int64_t row_count_ = 0;
  bool is_done_ = false;
  bool is_only_file_ = false;
};

}  // namespace filedge::proof
