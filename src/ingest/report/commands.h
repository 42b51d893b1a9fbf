// The commands that the page suggests. Each works as pasted, in whichever folder.
#pragma once

#include "ingest/audit/browse.h"
#include "ingest/audit/runs.h"
#include "ingest/report/site.h"

namespace filedge::report {

class Commands {
 public:
  // `settings` must outlive it.
  Commands(audit::Database& database, const Settings& settings);

  // What mends this File, if a command does.
  std::optional<std::string> for_file(const audit::Listed& file) const;
  // Both are empty for a pipeline that has no run on record.
  std::string run(const std::string& pipeline, const std::string& directory = "") const;
  std::string verify(const std::string& pipeline, bool with_files) const;

 private:
  std::string in_its_folder(const std::string& pipeline, const char* command,
                            const std::optional<std::string>& directory) const;
  std::string redrop(const audit::Record& record) const;

  const Settings& settings_;
  std::map<std::string, audit::RunPlace> places_;  // by pipeline
};

}  // namespace filedge::report
