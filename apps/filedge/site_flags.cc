#include "site_flags.h"

#include "base/file.h"

namespace filedge::app {

std::vector<cli::Option> SiteFlags::options_after(std::vector<cli::Option> own) {
  own.insert(own.end(), {{"--title", &title, "The page's heading", "TEXT"},
                         {"--dest-table", &dest_table, "The table in lineage SQL. Default: the recorded one", "NAME"},
                         audit.url_option(),
                         audit.name_option(),
                         audit.pipeline_option(),
                         audit.workspace_option()});
  return own;
}

report::Settings SiteFlags::settings(audit::Database& database) const {
  const auto entry = audit.registered();
  // The page is read in other folders.
  AuditFlags anywhere = audit;
  anywhere.workspace = canonical_path(audit.workspace);
  if (!entry && database.sqlite_file()) anywhere.typed_url = "sqlite:///" + canonical_path(*database.sqlite_file());
  const bool is_recorded = database.is_current();
  return {.title = title.value_or(audit.pipeline_id.value_or(audit.pipeline_name.value_or(""))),
          .pipeline = audit.checked_filter(database),
          .dest_table = entry && !dest_table && !is_recorded ? entry->dest_table() : dest_table,
          .command_flags = anywhere.as_typed(),
          .is_registered = entry.has_value(),
          .audit_flag = AuditFlags{.typed_url = anywhere.typed_url}.as_typed()};
}

}  // namespace filedge::app
