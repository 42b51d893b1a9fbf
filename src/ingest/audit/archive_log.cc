#include "ingest/audit/archive_log.h"

#include <fmt/format.h>

#include "base/crash_point.h"
#include "ingest/pipeline/file_names.h"

namespace filedge::audit {
namespace {

std::vector<ArchivedFile> select(Database& database, const std::string& condition, const sql::Row& parameters) {
  const std::vector<sql::Row> rows = database.query_if_current(
      "SELECT id, content_hash, directory, path, location FROM etl_archive WHERE " + condition + " ORDER BY id",
      parameters);
  std::vector<ArchivedFile> files;
  files.reserve(rows.size());
  for (const sql::Row& row : rows)
    files.push_back({row[0].integer(), row[1].text(), row[2].text(), row[3].text(), row[4].text()});
  return files;
}

// Once the versions of a name have left, the next comes under the plain name, and must follow the latest of them.
void pass_name_on(const Writer& writer, const std::string& pipeline, const ArchivedFile& file) {
  const std::string plain(pipeline::without_version(file.path));
  if (plain == file.path) return;
  constexpr const char* kIsAt = "pipeline = $1 AND directory = $2 AND path = $3";
  writer.sql.execute(fmt::format("DELETE FROM etl_file_paths WHERE {} AND content_hash = $4", kIsAt),
                     {pipeline, file.directory, file.path, file.hash});
  writer.sql.execute(
      fmt::format("UPDATE etl_file_paths SET content_hash = $4, stamp = '' WHERE {0} AND (stamp = '' OR "
                  "EXISTS (SELECT 1 FROM etl_archive AS a WHERE a.content_hash = etl_file_paths.content_hash AND {0}))",
                  kIsAt),
      {pipeline, file.directory, plain, file.hash});
}

}  // namespace

std::vector<ArchivedFile> archived_files(Database& database, const std::string& pipeline,
                                         const std::optional<std::string>& hash) {
  const std::string is_done = "archived_at IS NOT NULL AND pipeline = $1";
  return hash ? select(database, is_done + " AND content_hash = $2", {pipeline, *hash})
              : select(database, is_done, {pipeline});
}

bool ArchiveLog::has_any() {
  return !database_.query_if_current("SELECT 1 FROM etl_archive WHERE pipeline = $1 LIMIT 1", {identity_.pipeline})
              .empty();
}

bool ArchiveLog::has_location(const std::string& location) {
  return !select(database_, "location = $1 AND pipeline = $2", {location, identity_.pipeline}).empty();
}

std::vector<ArchivedFile> ArchiveLog::own_moves() {
  return select(database_, "archived_at IS NULL AND directory = $1 AND worker_id = $2",
                {identity_.directory, worker_.id()});
}

std::vector<ArchivedFile> ArchiveLog::begin(std::span<const ArchivedFile> files) {
  database_.write([&](const Writer& writer) {
    for (const ArchivedFile& file : files) {
      writer.sql.execute(
          "INSERT INTO etl_archive (pipeline, content_hash, directory, path, location, worker_id) "
          "VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
          {identity_.pipeline, file.hash, file.directory, file.path, file.location, worker_.id()});
    }
  });
  crash_point("archive.begun");
  return own_moves();
}

std::vector<ArchivedFile> ArchiveLog::take_over() {
  const std::vector<sql::Row> workers = database_.query_if_current(
      "SELECT DISTINCT worker_id FROM etl_archive WHERE archived_at IS NULL AND directory = $1 AND pipeline = $2",
      {identity_.directory, identity_.pipeline});
  if (workers.empty()) return {};
  database_.write([&](const Writer& writer) {
    for (const sql::Row& row : workers) {
      if (row[0].text() == worker_.id() || !Presence(database_).is_dead(writer.sql, row[0].text())) continue;
      writer.sql.execute(
          "UPDATE etl_archive SET worker_id = $3 WHERE archived_at IS NULL AND directory = $1 AND worker_id = $2",
          {identity_.directory, row[0], worker_.id()});
    }
  });
  return own_moves();
}

void ArchiveLog::finish(std::span<const ArchivedFile> moved, std::span<const ArchivedFile> given_up) {
  database_.write([&](const Writer& writer) {
    for (const ArchivedFile& file : given_up)
      writer.sql.execute("DELETE FROM etl_archive WHERE id = $1 AND archived_at IS NULL", {file.id});
    for (const ArchivedFile& file : moved) {
      if (writer.sql.execute("UPDATE etl_archive SET archived_at = $2 WHERE id = $1 AND archived_at IS NULL",
                             {file.id, writer.now}) == 0) {
        continue;
      }
      // The place was free, so whatever went there before has been removed.
      writer.sql.execute("DELETE FROM etl_archive WHERE location = $1 AND id <> $2 AND archived_at IS NOT NULL",
                         {file.location, file.id});
      pass_name_on(writer, identity_.pipeline, file);
      writer.add_event({identity_.pipeline, file.hash, "archived", file.path, "moved to " + file.location, std::nullopt,
                        identity_.run_id});
    }
  });
}

}  // namespace filedge::audit
