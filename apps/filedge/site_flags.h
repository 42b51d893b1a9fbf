// The flags that `export-audit` and `serve` share.
#pragma once

#include "audit_flags.h"
#include "ingest/report/site.h"

namespace filedge::app {

struct SiteFlags {
  AuditFlags audit;
  std::optional<std::string> title;
  std::optional<std::string> dest_table;

  // The command's own options, then these.
  std::vector<cli::Option> options_after(std::vector<cli::Option> own);
  report::Settings settings(audit::Database& database) const;
};

}  // namespace filedge::app
