#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "base/time.h"
#include "ingest/audit/presence.h"
#include "ingest/audit/scope_internal.h"

namespace filedge::audit {
namespace {

int64_t micros_before_now(double seconds) {
  return static_cast<int64_t>(std::max(0.0, static_cast<double>(now_micros()) - seconds * kMicrosPerSecond));
}

std::optional<std::string> owner_in(const std::string& payload) {
  if (payload.find("owner") == std::string::npos) return std::nullopt;
  const manifest::Outcome outcome = manifest::parse(payload);
  const auto* parsed = std::get_if<manifest::Manifest>(&outcome);
  return parsed ? parsed->owner : std::nullopt;
}

}  // namespace

std::vector<sql::Row> Scope::select(const std::string& list, const std::string& condition, sql::Row parameters,
                                    const std::string& ending) const {
  std::vector<sql::Row> rows;
  if (!database_.exists()) return rows;
  const std::string filter = pipeline_ ? " AND pipeline = " + sql::add_parameters(parameters, {*pipeline_}) : "";
  database_.read([&](sql::Connection& connection) {
    rows = connection.query(
        fmt::format("SELECT {} FROM {} WHERE ({}){} {}", list, database_.records_table(), condition, filter, ending),
        parameters);
  });
  return rows;
}

int64_t Scope::total(const std::string& aggregate, const std::string& condition, const sql::Row& parameters) const {
  const auto rows = select(aggregate, condition, parameters);
  return rows.empty() ? 0 : rows[0][0].integer();
}

std::vector<Details> Scope::details(const std::string& condition, const sql::Row& parameters,
                                    const std::string& ending) const {
  std::vector<Details> found;
  for (const sql::Row& row : select(details_columns(), condition, parameters, ending)) {
    found.push_back(read_details(row));
  }
  return found;
}

std::string Scope::details_columns() const {
  const auto time = [&](const char* column) { return database_.time_text(column); };
  return fmt::format(
      "{}, source_dir, error_message, run_id, {}, {}, {}, quarantined_row_count, byte_count, source_type, "
      "source_name, manifest_version, producer, external_run_id, {}, {}, manifest_record_count, source_range, "
      "manifest_payload, row_digest, erased_row_count, quarantine_faults, settled_row_count, redropped_as, redrop_of, "
      "checked",
      kRecordColumns, time("created_at"), time("updated_at"), time("claimed_at"), time("manifest_started_at"),
      time("manifest_finished_at"));
}

Details Scope::read_details(const sql::Row& row) {
  const sql::Value* cell = &row[kRecordColumnCount];
  Details details{.record = read_record(row),
                  .source_dir = cell[0].optional_text(),
                  .error_message = cell[1].optional_text(),
                  .run_id = cell[2].optional_text(),
                  .created_at = cell[3].text(),
                  .updated_at = cell[4].text(),
                  .claimed_at = cell[5].optional_text(),
                  .quarantined_row_count = cell[6].optional_integer(),
                  .byte_count = cell[7].optional_integer(),
                  .row_digest = cell[18].text(),
                  .erased_row_count = cell[19].integer(),
                  .quarantine_faults = cell[20].text(),
                  .settled_row_count = cell[21].integer(),
                  .redropped_as = cell[22].text(),
                  .redrop_of = cell[23].text(),
                  .checked = Checked::parse(cell[24].text())};
  if (cell[8].is_null() && cell[9].is_null()) return details;
  details.manifest = {.source_type = cell[8].text(),
                      .source_name = cell[9].text(),
                      .version = cell[10].text(),
                      .producer = cell[11].optional_text(),
                      .external_run_id = cell[12].optional_text(),
                      .started_at = cell[13].optional_text(),
                      .finished_at = cell[14].optional_text(),
                      .record_count = cell[15].optional_integer(),
                      .source_range = cell[16].optional_text(),
                      .owner = owner_in(cell[17].text()),
                      .payload = cell[17].text()};
  return details;
}

std::string Scope::has_failed_for_good(std::optional<int64_t> retry_cap) {
  return fmt::format("{} AND (attempt_count >= {} OR death_count >= {} OR passed_over = 'gone')", kIsUnsettledFailure,
                     retry_cap ? std::to_string(*retry_cap) : fmt::format("coalesce(retry_cap, {})", kDefaultRetryCap),
                     kMostDeaths);
}

// A record of Python Filedge's has no directory until a run has seen its File.
std::string Scope::has_waited_over(double seconds) {
  return fmt::format("state = 'PENDING' AND directory IS NOT NULL AND passed_over IS NULL AND updated_at < '{}'",
                     format_timestamp(micros_before_now(seconds)));
}

std::string Scope::is_overwritten() const {
  if (database_.query_if_current("SELECT 1 FROM etl_pipelines WHERE head_hash IS NOT NULL").empty()) return "false";
  return "state = 'COMMITTED' AND passed_over IS NULL AND EXISTS (SELECT 1 FROM etl_pipelines AS p WHERE p.pipeline = "
         "etl_file_audit.pipeline AND head_hash <> content_hash AND head_at >= updated_at)";
}

std::string like_pattern(const std::string& text) {
  std::string escaped;
  for (const char c : storable(text)) {
    if (c == '%' || c == '_' || c == '!') escaped += '!';
    escaped += c;
  }
  return escaped;
}

std::string Scope::is_abandoned(double seconds) const {
  struct Claims {
    std::vector<std::string> ids;
    int64_t last_sign = 0;
  };
  std::map<std::string, Claims> by_worker;
  const std::string last_sign = database_.time_text("coalesce(heartbeat_at, claimed_at)");
  for (const sql::Row& row : select("worker_id, id, " + last_sign, "state = 'PROCESSING'")) {
    Claims& claims = by_worker[row[0].text()];
    claims.ids.push_back(std::to_string(row[1].integer()));
    claims.last_sign = std::max(claims.last_sign, parse_timestamp(row[2].text()).value_or(0));
  }

  std::vector<std::string> ids;
  for (const auto& entry : by_worker) {
    const std::string& worker = entry.first;
    const Claims& claims = entry.second;
    bool dead = false;
    database_.read([&](sql::Connection& connection) { dead = Presence(database_).is_dead(connection, worker); });
    if (dead || claims.last_sign < micros_before_now(seconds)) ids.push_back(join(claims.ids, ", "));
  }
  return ids.empty() ? "false" : fmt::format("state = 'PROCESSING' AND id IN ({})", join(ids, ", "));
}

}  // namespace filedge::audit
