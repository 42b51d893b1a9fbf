// The JSON that the page reads, the same whether it is embedded or served. Text is left as it is: the page shows it.
#pragma once

#include "base/json.h"
#include "ingest/audit/setups.h"
#include "ingest/report/commands.h"

namespace filedge::report {

// The totals, and each pipeline's last run and proof.
Json overview_json(audit::Database& database, const Settings& settings);
// What needs attention, and the offsets.
Json attention_json(audit::Database& database, const Settings& settings);
// Those that runs have left out, and whose path has this text.
Json ignored_json(audit::Database& database, const audit::PipelineFilter& pipeline, const std::string& text,
                  int64_t limit);

class FileDocuments {
 public:
  // Both must outlive it.
  FileDocuments(audit::Database& database, const Settings& settings)
      : settings_(settings), commands_(database, settings), setups_(database) {}

  // A line of the File list.
  Json summary(const audit::Listed& file) const;
  // The rest of what is known of a File.
  Json detail(const audit::Listed& file, const std::vector<audit::Event>& history);

 private:
  const Settings& settings_;
  Commands commands_;
  audit::Setups setups_;
};

}  // namespace filedge::report
