#include "ingest/audit/schema.h"

#include <fmt/format.h>

namespace filedge::audit {
namespace {

struct Column {
  const char* name;
  const char* type;
  const char* initial = nullptr;  // makes it NOT NULL
};

// Those that follow updated_at. Python Filedge 0.6 has them up to quarantine_path, and earlier releases fewer.
constexpr Column kLaterColumns[] = {
    {"source_type", "TEXT"},
    {"source_name", "TEXT"},
    {"producer", "TEXT"},
    {"external_run_id", "TEXT"},
    {"manifest_payload", "TEXT"},
    {"manifest_version", "TEXT"},
    {"manifest_started_at", "{time}"},
    {"manifest_finished_at", "{time}"},
    {"manifest_record_count", "{integer}"},
    {"source_range", "TEXT"},
    {"quarantined_row_count", "{integer}"},
    {"quarantine_path", "TEXT"},
    {"pipeline", "TEXT", "''"},
    {"directory", "TEXT"},
    {"byte_count", "{integer}"},
    {"file_position", "{integer}"},
    {"generation", "{integer}", "1"},
    {"claim_token", "TEXT"},
    {"heartbeat_at", "{time}"},
    {"interruption_count", "{integer}", "0"},
    {"death_count", "{integer}", "0"},
    {"retry_cap", "{integer}"},
    {"passed_over", "TEXT"},
    {"delivered_path", "TEXT"},
    {"cause", "TEXT"},
    {"follows", "TEXT"},
    {"same_as", "TEXT"},
    {"row_digest", "TEXT"},
    {"erased_row_count", "{integer}"},
    {"erasures", "TEXT"},
    {"quarantine_faults", "TEXT"},
    {"settled_row_count", "{integer}"},
    {"redropped_as", "TEXT"},
    {"redrop_of", "TEXT"},
    {"checked", "TEXT"},
    {"checks_waived", "TEXT"},
};

constexpr const char* kRecordsTable =
    "CREATE TABLE etl_file_audit (id {key}, filename TEXT NOT NULL, source_dir TEXT, content_hash TEXT NOT NULL, "
    "state TEXT NOT NULL, attempt_count INTEGER NOT NULL DEFAULT 0, error_message TEXT, worker_id TEXT, run_id TEXT, "
    "row_count {integer}, claimed_at {time}, created_at {time} NOT NULL, updated_at {time} NOT NULL)";

constexpr const char* kVersion1[] = {
    "CREATE UNIQUE INDEX etl_file_audit_identity ON etl_file_audit (content_hash, pipeline)",
    "CREATE INDEX etl_file_audit_order ON etl_file_audit (pipeline, file_position)",
    "CREATE INDEX etl_file_audit_state ON etl_file_audit (state, pipeline)",
    ("CREATE INDEX etl_file_audit_quarantined ON etl_file_audit (pipeline, quarantined_row_count) "
     "WHERE quarantined_row_count > 0"),
    // With these, `status` and the metrics count without reading records.
    ("CREATE INDEX etl_file_audit_passed_over ON etl_file_audit (passed_over, state, pipeline) "
     "WHERE passed_over IS NOT NULL"),
    ("CREATE INDEX etl_file_audit_waiting ON etl_file_audit (state, pipeline, passed_over, updated_at) "
     "WHERE state = 'PENDING' AND directory IS NOT NULL"),
    ("CREATE INDEX etl_file_audit_failed ON etl_file_audit (state, pipeline, updated_at, attempt_count, retry_cap, "
     "death_count, passed_over) "
     "WHERE state = 'FAILED'"),
    ("CREATE INDEX etl_file_audit_loaded ON etl_file_audit (state, pipeline, passed_over, updated_at, row_count, "
     "byte_count) "
     "WHERE state = 'COMMITTED'"),
    ("CREATE TABLE etl_file_events (id {key}, occurred_at {time} NOT NULL, pipeline TEXT NOT NULL, content_hash TEXT, "
     "kind TEXT NOT NULL, path TEXT, detail TEXT, manifest_payload TEXT, run_id TEXT, actor TEXT NOT NULL)"),
    "CREATE INDEX etl_file_events_file ON etl_file_events (content_hash)",
    ("CREATE TABLE etl_file_paths (pipeline TEXT NOT NULL, directory TEXT NOT NULL, path TEXT NOT NULL, "
     "content_hash TEXT NOT NULL, stamp TEXT NOT NULL, PRIMARY KEY (pipeline, directory, path)){clustered}"),
    "CREATE TABLE etl_schema_version (version INTEGER NOT NULL)",
    "INSERT INTO etl_schema_version VALUES (1)",
};

constexpr const char* kVersion2[] = {
    ("UPDATE etl_file_audit SET delivered_path = (SELECT min(e.path) FROM etl_file_events AS e WHERE e.kind = "
     "'delivered' "
     "AND e.content_hash = etl_file_audit.content_hash AND e.pipeline = etl_file_audit.pipeline)"),
    "UPDATE etl_file_audit SET cause = 'requested' WHERE generation = 0",
    "UPDATE etl_schema_version SET version = 2",
};

constexpr const char* kVersion3[] = {
    ("CREATE TABLE etl_pipelines (pipeline TEXT NOT NULL PRIMARY KEY, dest_table TEXT, write_mode TEXT, config_path "
     "TEXT, "
     "directory TEXT, working_directory TEXT, setup TEXT, head_hash TEXT, head_at {time}, run_id TEXT, worker_id TEXT, "
     "running_since {time}, finished_at {time}, outcome TEXT, message TEXT, worked_at {time}, expectation TEXT, "
     "expected_since {time})"),
    "CREATE TABLE etl_setups (id TEXT NOT NULL PRIMARY KEY, definition TEXT NOT NULL)",
    "CREATE TABLE etl_configs (digest TEXT NOT NULL PRIMARY KEY, text TEXT NOT NULL)",
    ("CREATE TABLE etl_proofs (id {key}, pipeline TEXT NOT NULL, verified_at {time} NOT NULL, actor TEXT NOT NULL, "
     "depth INTEGER NOT NULL, outcome TEXT NOT NULL, finding_count {integer} NOT NULL, depth_to_clear INTEGER, "
     "report TEXT NOT NULL)"),
    "CREATE INDEX etl_proofs_order ON etl_proofs (pipeline, id)",
    ("CREATE TABLE etl_erasures (pipeline TEXT NOT NULL, id TEXT NOT NULL, requested_at {time} NOT NULL, "
     "definition TEXT NOT NULL, PRIMARY KEY (pipeline, id))"),
    "CREATE INDEX etl_file_audit_settled ON etl_file_audit (pipeline, settled_row_count) WHERE settled_row_count > 0",
    "CREATE INDEX etl_file_audit_erased ON etl_file_audit (pipeline, erased_row_count) WHERE erased_row_count > 0",
    ("CREATE TABLE etl_archive (id {key}, pipeline TEXT NOT NULL, content_hash TEXT NOT NULL, directory TEXT NOT NULL, "
     "path TEXT NOT NULL, location TEXT NOT NULL, worker_id TEXT NOT NULL, archived_at {time})"),
    "CREATE INDEX etl_archive_file ON etl_archive (content_hash)",
    "CREATE INDEX etl_archive_location ON etl_archive (location)",
    "CREATE UNIQUE INDEX etl_archive_moving ON etl_archive (directory, path) WHERE archived_at IS NULL",
    ("CREATE TABLE etl_notices (pipeline TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL, "
     "noted_at {time} NOT NULL, taken_at {time}, sent_at {time}, PRIMARY KEY (pipeline, kind, subject))"),
    "UPDATE etl_schema_version SET version = 3",
};

std::string in_dialect(const std::string& statement, bool is_postgres) {
  return fmt::format(fmt::runtime(statement),
                     fmt::arg("key", is_postgres ? "BIGSERIAL PRIMARY KEY" : "INTEGER PRIMARY KEY"),
                     fmt::arg("time", is_postgres ? "TIMESTAMP WITH TIME ZONE" : "TEXT"),
                     fmt::arg("integer", is_postgres ? "BIGINT" : "INTEGER"),
                     fmt::arg("clustered", is_postgres ? "" : " WITHOUT ROWID"));
}

}  // namespace

std::set<std::string> Schema::columns_of(const std::string& table) const {
  std::set<std::string> names;
  connection_.run(is_postgres_ ? "SELECT attname FROM pg_attribute JOIN pg_class AS c ON c.oid = attrelid "
                                 "JOIN pg_namespace AS n ON n.oid = relnamespace "
                                 "WHERE relname = $1 AND nspname = ANY (current_schemas(false)) AND attnum > 0"
                               : "SELECT name FROM pragma_table_info($1)",
                  {table}, [&](const sql::Row& row) { names.insert(row[0].text()); });
  return names;
}

std::optional<int64_t> Schema::version() const {
  if (columns_of("etl_file_audit").empty()) return std::nullopt;
  if (columns_of("etl_schema_version").empty()) return 0;
  const int64_t found = connection_.query_value("SELECT max(version) FROM etl_schema_version").integer();
  refuse_later_format("the Audit DB", found, kSchemaVersion);
  return found;
}

void Schema::create(const std::string& statement) const { connection_.execute(in_dialect(statement, is_postgres_)); }

// Python Filedge's hashes are unique in the whole table; ours within a pipeline.
void Schema::allow_repeated_hashes() const {
  if (is_postgres_) {
    connection_.execute("ALTER TABLE etl_file_audit DROP CONSTRAINT IF EXISTS etl_file_audit_content_hash_key");
    return;
  }
  // SQLite cannot drop a constraint. Rebuilding from the stored definitions keeps whatever the user added.
  auto definitions = connection_.query(
      "SELECT sql FROM sqlite_master WHERE tbl_name = 'etl_file_audit' AND sql IS NOT NULL ORDER BY type <> 'table'");
  std::string table = definitions[0][0].text();
  constexpr std::string_view kUnique = " UNIQUE";
  const size_t unique = table.find(kUnique, table.find("content_hash"));
  if (unique == std::string::npos) return;
  table.erase(unique, kUnique.size());

  connection_.execute("CREATE TEMP TABLE old_records AS SELECT * FROM etl_file_audit");
  connection_.execute("DROP TABLE etl_file_audit");
  connection_.execute(table);
  connection_.execute("INSERT INTO etl_file_audit SELECT * FROM old_records");
  connection_.execute("DROP TABLE old_records");
  for (size_t i = 1; i < definitions.size(); ++i) connection_.execute(definitions[i][0].text());
}

void Schema::migrate() const {
  if (is_postgres_) connection_.execute("SELECT pg_advisory_xact_lock(hashtext('filedge audit'), 0)");
  const std::optional<int64_t> found = version();
  if (found == kSchemaVersion) return;
  if (!found) create(kRecordsTable);
  if (found == 0) allow_repeated_hashes();
  const std::set<std::string> present = columns_of("etl_file_audit");
  for (const Column& column : kLaterColumns) {
    if (present.contains(column.name)) continue;
    create(fmt::format("ALTER TABLE etl_file_audit ADD COLUMN {} {}{}{}", column.name, column.type,
                       column.initial ? " NOT NULL DEFAULT " : "", column.initial ? column.initial : ""));
  }
  if (found.value_or(0) < 1) {
    for (const char* statement : kVersion1) create(statement);
  }
  if (found.value_or(0) < 2) {
    for (const char* statement : kVersion2) create(statement);
  }
  for (const char* statement : kVersion3) create(statement);
}

std::string Schema::as_if_migrated() const {
  const std::set<std::string> present = columns_of("etl_file_audit");
  std::string list = "*";
  for (const Column& column : kLaterColumns) {
    if (present.contains(column.name)) continue;
    list += fmt::format(", CAST({} AS {}) AS {}", column.initial ? column.initial : "NULL", column.type, column.name);
  }
  return in_dialect("(SELECT " + list + " FROM etl_file_audit) AS records", is_postgres_);
}

}  // namespace filedge::audit
