#include "ingest/audit/setups.h"

#include "base/json.h"
#include "base/sha256.h"
#include "ingest/audit/runs.h"

namespace filedge::audit {

LoadedWith Setups::of(const Details& file) {
  if (const LoadedWith* own = find(file.row_digest.substr(0, file.row_digest.find(':')))) return *own;
  const auto [latest, is_new] = latest_.try_emplace(file.record.pipeline);
  for (const PipelineRuns& runs : is_new ? last_runs(database_, latest->first) : std::vector<PipelineRuns>()) {
    const LoadedWith* setup = find(runs.setup);
    latest->second = {runs.place.dest_table, setup ? setup->table_sql : ""};
  }
  return latest->second;
}

const LoadedWith* Setups::find(const std::string& id) {
  const auto [entry, is_new] = known_.try_emplace(id);
  if (is_new) {
    for (const sql::Row& row :
         database_.query_if_current("SELECT definition FROM etl_setups WHERE id = $1", {entry->first})) {
      const Json fields = Json::parse(row[0].text(), nullptr, /*allow_exceptions=*/false);
      if (!fields.is_object() || !sha256_hex(row[0].text()).starts_with(entry->first)) continue;
      entry->second = {fields.value("table", ""), fields.value("table_sql", ""), fields.value("config", ""),
                       fields.value("program", "")};
    }
  }
  return entry->second ? &*entry->second : nullptr;
}

std::optional<std::string> config_text(Database& database, const std::string& digest) {
  const auto rows = database.query_if_current("SELECT text FROM etl_configs WHERE digest = $1", {digest});
  return !rows.empty() && sha256_hex(rows[0][0].text()) == digest ? rows[0][0].optional_text() : std::nullopt;
}

}  // namespace filedge::audit
