#include "ingest/proof/rows/trace.h"

#include <algorithm>
#include <deque>

#include "base/file.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/delivery/names.h"
#include "dest/protocol/key_table.h"
#include "format/rows/decimal_text.h"
#include "format/rows/value_text.h"
#include "ingest/audit/archive_log.h"
#include "ingest/proof/values/loaded_file.h"
#include "ingest/proof/values/rereader.h"

namespace filedge::proof {
namespace {

using pipeline::TypeId;

// In one spelling, whichever the database has.
std::optional<std::string> shown(const rows::Stored& value, const pipeline::ColumnType& type) {
  if (value.is_null()) return std::nullopt;
  std::string scratch;
  const std::string bytes(rows::canonical_bytes(value, {"", type, false}, scratch));
  const size_t size = type.id == TypeId::kDecimal ? sizeof(rows::Int128) : sizeof(int64_t);
  if (type.is_text() || bytes.size() != size) return storable(rows::text_of(value));
  return rows::text_of(rows::ColumnView{.type = type, .values = bytes.data()}, 0);
}

std::optional<audit::Details> details_of(audit::Database& database, const pipeline::Pipeline& pipeline,
                                         const std::string& hash) {
  std::vector<audit::Details> found = audit::find_files(database, std::nullopt, hash);
  std::erase_if(found, [&](const audit::Details& file) { return file.record.hash != hash; });
  std::ranges::stable_partition(found,
                                [&](const audit::Details& file) { return file.record.pipeline == pipeline.name; });
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

class Locator {
 public:
  Locator(const pipeline::Pipeline& pipeline, audit::Database& database, const dest::Census& census,
          const Layouts& layouts, const std::string& directory)
      : pipeline_(pipeline),
        database_(database),
        directory_(directory),
        rereader_(pipeline, database, census, layouts) {
    if (!directory.empty()) below_ = find_files_below(directory, pipeline).files;
  }

  // Equal rows get the lines of the File's equal rows in turn.
  void locate(const audit::Record& record, const std::vector<std::pair<uint64_t, TracedRow*>>& wanted) {
    std::map<uint64_t, std::deque<TracedRow>> found;
    const auto start = [&] {
      for (const auto& [key, row] : wanted) found[key].clear();
    };
    const auto add = [&](const FileRow& row) {
      const auto same = found.find(row.key);
      if (same == found.end()) return;
      // Of equal rows with one key, the last is the one that was applied.
      if (dest::has_unique_keys(pipeline_)) same->second.clear();
      if (same->second.size() < wanted.size()) same->second.push_back(placed(row));
    };
    const std::optional<std::string> obstacle = read(record, {start, add, {"_kafka.partition", "_kafka.offset"}});
    for (const auto& [key, row] : wanted) {
      std::deque<TracedRow>& same = found[key];
      if (same.empty()) {
        row->why_no_place =
            obstacle.value_or("its File has no such row, so it was altered. Run `filedge verify --dir`.");
        continue;
      }
      std::tie(row->place, row->partition, row->offset) =
          std::tie(same.front().place, same.front().partition, same.front().offset);
      same.pop_front();
    }
  }

 private:
  static TracedRow placed(const FileRow& row) {
    TracedRow traced{.place = row.place};
    const std::vector<rows::ColumnView>& columns = row.batch.columns;
    if (!row.reading.columns.back().dest.empty()) return traced;
    const auto number = [&](const rows::ColumnView& column) {
      return column.is_null(row.index) ? std::nullopt : std::optional(column.integer(row.index));
    };
    traced.partition = number(columns[columns.size() - 2]);
    traced.offset = number(columns.back());
    return traced;
  }

  // Each with its path inside the Watched Directory.
  std::vector<std::pair<std::string, std::string>> paths_of(const audit::Record& record) const {
    std::vector<std::pair<std::string, std::string>> paths;
    if (!record.directory.empty()) paths.emplace_back(join_path(record.directory, record.path), record.path);
    for (const audit::ArchivedFile& file : audit::archived_files(database_, record.pipeline, record.hash))
      paths.emplace_back(file.location, file.path);
    for (const sql::Row& row :
         database_.query_if_current("SELECT directory, path FROM etl_file_paths WHERE pipeline = $1 AND content_hash "
                                    "IN (SELECT content_hash FROM "
                                    "etl_file_audit WHERE pipeline = $1 AND $2 IN (content_hash, same_as))",
                                    {record.pipeline, record.hash})) {
      paths.emplace_back(join_path(row[0].text(), row[1].text()), row[1].text());
    }
    for (const ingest::ChosenFile& file : below_) {
      if (delivery::unpacked_name(base_name(file.path)) == delivery::unpacked_name(record.filename))
        paths.emplace_back(join_path(directory_, file.path), file.path);
    }
    return paths;
  }

  std::optional<std::string> read(const audit::Record& record, const RowSink& sink) {
    const auto is_it = [&](const std::string& hash) { return hash == record.hash; };
    for (const auto& [path, inside] : paths_of(record)) {
      if (!store::stamp_of(path)) continue;
      const store::Fingerprint fingerprint = store::fingerprint_file(path);
      if (is_it(known_hash(path, inside, fingerprint, pipeline_.reading, is_it)))
        return rereader_.read(record, store::HashedFile(path, fingerprint), sink);
    }
    return "its File is no longer where it was loaded from. If it is in an archive, name that with --dir.";
  }

  const pipeline::Pipeline& pipeline_;
  audit::Database& database_;
  const std::string& directory_;
  std::vector<ingest::ChosenFile> below_;
  Rereader rereader_;
};

}  // namespace

Trace trace(const pipeline::Pipeline& pipeline, audit::Database& database, Where& where, const std::string& directory,
            int64_t limit) {
  Trace result;
  std::vector<uint64_t> row_keys;
  std::optional<Layouts> layouts;
  const dest::Ledger* ledger = nullptr;
  RowKeys keys(pipeline.reading);
  const auto start = [&](const dest::Census& census) {
    result = {};
    row_keys.clear();
    layouts.emplace(pipeline, census);
    ledger = &census.ledger;
  };
  const dest::Census census = where.find_rows(
      start, [&](std::string_view hash, const ingest::ValueAt& value_at, const rows::Stored& time, auto values) {
        if (result.count++ >= limit) return;
        TracedRow& row = result.rows.emplace_back(
            TracedRow{.hash = storable(hash), .loaded_at = shown(time, {TypeId::kTimestamp}).value_or("")});
        for (const pipeline::Column& column : pipeline.reading.columns) {
          const rows::Stored value = value_at(row.values.size());
          row.values.push_back(column.is_protected() && !value.is_null() ? "***" : shown(value, column.type));
        }
        const Layout& layout = layouts->of(ledger->contains(row.hash) ? ledger->at(row.hash) : dest::LedgerEntry());
        if (layout.setup) std::tie(row.config, row.program) = std::tie(layout.setup->config, layout.setup->program);
        row_keys.push_back(keys.key(layout, layout.places, values));
      });

  std::map<std::string, std::vector<std::pair<uint64_t, TracedRow*>>> by_file;
  for (size_t i = 0; i < row_keys.size(); ++i) by_file[result.rows[i].hash].emplace_back(row_keys[i], &result.rows[i]);
  Locator locator(pipeline, database, census, *layouts, directory);
  for (const auto& [hash, wanted] : by_file) {
    const std::optional<audit::Details> file = hash.empty() ? std::nullopt : details_of(database, pipeline, hash);
    const auto archived =
        file ? audit::archived_files(database, file->record.pipeline, hash) : std::vector<audit::ArchivedFile>();
    for (const auto& [key, row] : wanted) {
      row->file = file;
      if (!archived.empty()) row->archived_at = archived[0].location;
      if (!file) row->why_no_place = "the Audit DB has no record of its File.";
      if (!census.ledger.contains(hash)) row->why_no_place = "no File in the ledger accounts for it.";
    }
    if (file && census.ledger.contains(hash)) locator.locate(file->record, wanted);
  }
  std::ranges::stable_sort(result.rows, {}, [](const TracedRow& row) {
    return std::tuple(row.file ? row.file->record.position : 0, row.place ? row.place->row : 0);
  });
  return result;
}

}  // namespace filedge::proof
