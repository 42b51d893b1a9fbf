#include "ingest/audit/intake.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/crash_point.h"
#include "base/file.h"
#include "base/text.h"
#include "ingest/audit/scope_internal.h"
#include "ingest/pipeline/file_names.h"

namespace filedge::audit {

std::vector<Record> Intake::records() { return database_.records("pipeline = $1", {identity_.pipeline}); }

std::vector<Record> Intake::uncommitted_records() {
  return database_.records("state IN ('PENDING', 'PROCESSING', 'FAILED') AND pipeline = $1", {identity_.pipeline});
}

std::optional<Record> Intake::record_of(const std::string& hash) {
  std::vector<Record> found = database_.records("content_hash = $1 AND pipeline = $2", {hash, identity_.pipeline});
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

std::vector<delivery::Earlier> Intake::followed_by(const Record& record) {
  // Of those that never loaded, only the latest can still be in a worker's hands.
  constexpr size_t kMostUncommitted = 8;
  std::vector<delivery::Earlier> files;
  if (record.follows.empty()) return files;
  database_.read([&](sql::Connection& connection) {
    files.clear();
    // Each follows an older record, so this ends.
    for (std::pair next(record.follows, record.id); !next.first.empty();) {
      const auto rows = connection.query(
          "SELECT state, generation, byte_count, follows, id, row_count, passed_over, file_position "
          "FROM etl_file_audit WHERE content_hash = $1 AND pipeline = $2 AND id < $3",
          {next.first, identity_.pipeline, next.second});
      if (rows.empty()) return;
      const sql::Row& row = rows[0];
      const bool was_committed = row[0].text() == to_string(State::kCommitted) || row[1].integer() != 1;
      if (was_committed || files.size() < kMostUncommitted)
        files.push_back({next.first, row[2].integer(), was_committed, row[7].integer()});
      // An empty or undone File hides nothing that came before it.
      const bool is_blank =
          row[6].text() == "undone" || (row[6].is_null() && !row[5].is_null() && row[5].integer() == 0);
      next = {was_committed && (!is_blank || files.size() > kMostUncommitted) ? "" : row[3].text(), row[4].integer()};
    }
  });
  return files;
}

std::optional<LoadedFile> Intake::last_loaded_before(const Record& record) {
  // Python Filedge's records have no position.
  for (const char* order :
       {"file_position < $2 ORDER BY file_position", "file_position IS NULL AND id < $2 ORDER BY id"}) {
    const std::vector<sql::Row> rows = database_.query_if_current(
        fmt::format("SELECT filename, row_count + coalesce(quarantined_row_count, 0) FROM etl_file_audit WHERE "
                    "pipeline = $1 AND state = 'COMMITTED' AND passed_over IS NULL AND {} AND {} DESC LIMIT 1",
                    Scope::kIsNoRedrop, order),
        {identity_.pipeline, record.position});
    if (!rows.empty()) return LoadedFile{rows[0][0].text(), rows[0][1].integer()};
  }
  return std::nullopt;
}

std::vector<Record> Intake::duplicates() {
  return database_.records("passed_over = 'duplicate' AND state = 'COMMITTED' AND pipeline = $1", {identity_.pipeline});
}

FlatMap<int64_t> Intake::loaded_generations() {
  FlatMap<int64_t>::Entries generations;
  database_.read([&](sql::Connection& connection) {
    generations.clear();
    connection.run(
        "SELECT content_hash, CASE WHEN state = 'COMMITTED' AND coalesce(passed_over, '') NOT IN ('undone', "
        "'replaced', 'duplicate') "
        "THEN generation ELSE 0 END FROM etl_file_audit WHERE pipeline = $1",
        {identity_.pipeline}, [&](const sql::Row& row) { generations.emplace_back(row[0].text(), row[1].integer()); });
  });
  return FlatMap<int64_t>(std::move(generations));
}

FlatMap<KnownPath> Intake::known_paths() {
  FlatMap<KnownPath>::Entries paths;
  database_.read([&](sql::Connection& connection) {
    paths.clear();
    connection.run("SELECT path, content_hash, stamp FROM etl_file_paths WHERE pipeline = $1 AND directory = $2",
                   {identity_.pipeline, identity_.directory}, [&](const sql::Row& row) {
                     paths.emplace_back(row[0].text(), KnownPath{row[1].text(), row[2].text()});
                   });
  });
  return FlatMap<KnownPath>(std::move(paths));
}

void Intake::add_event(const Writer& writer, Event event) const {
  event.pipeline = identity_.pipeline;
  event.run_id = identity_.run_id;
  writer.add_event(event);
}

// Positions start from the clock, so that they keep rising when an Audit DB is replaced.
int64_t Intake::lock_and_get_last_position(const Writer& writer) const {
  if (database_.is_postgres()) {
    writer.sql.execute("SELECT pg_advisory_xact_lock(hashtext('filedge intake'), hashtext($1))", {identity_.pipeline});
  }
  const sql::Value highest =
      writer.sql.query_value("SELECT max(file_position) FROM etl_file_audit WHERE pipeline = $1", {identity_.pipeline});
  return std::max({highest.integer(), writer.now_micros, position_floor_});
}

// False if another worker has been there since we read the paths.
bool Intake::update_path(const Writer& writer, const std::string& path, const KnownPath& now,
                         const std::optional<std::string>& previous_hash) const {
  return writer.sql.execute(
             "INSERT INTO etl_file_paths AS known VALUES ($1, $2, $3, $4, $5) ON CONFLICT (pipeline, directory, path) "
             "DO UPDATE SET content_hash = $4, stamp = $5 WHERE known.content_hash = $6",
             {identity_.pipeline, identity_.directory, path, now.hash, now.stamp, previous_hash}) > 0;
}

Arrival Intake::note_sighting(const Writer& writer, const Sighting& sighting, int64_t position) const {
  const std::string& hash = sighting.now.hash;
  if (!sighting.partition.empty()) {
    // Another worker has just recorded these bytes for another partition. The next run will know.
    const sql::Value path =
        writer.sql.query_value("SELECT delivered_path FROM etl_file_audit WHERE content_hash = $1 AND pipeline = $2",
                               {hash, identity_.pipeline});
    if (!path.is_null() && !sighting.partition.may_hold(path.text())) return Arrival::kNothingNew;
  }
  const bool is_delivery = update_path(writer, sighting.path, sighting.now, sighting.previous_hash) &&
                           (sighting.previous_hash != hash || sighting.is_written_again);
  const int64_t inserted = writer.sql.execute(
      "INSERT INTO etl_file_audit (pipeline, content_hash, filename, source_dir, directory, byte_count, file_position, "
      "state, created_at, updated_at, generation, delivered_path, follows) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, 'PENDING', $8, $8, $9, $10, $11) "
      "ON CONFLICT (content_hash, pipeline) DO NOTHING",
      {identity_.pipeline, hash, base_name(sighting.path), identity_.source_dir, identity_.directory,
       sighting.byte_count, position, writer.now, (sighting.may_have_returned ? sighting.ledger_generation : 0) + 1,
       sighting.path, sighting.follows.empty() ? sql::Value() : sighting.follows});
  if (inserted == 0) return is_delivery ? note_repeat(writer, sighting, position) : Arrival::kNothingNew;

  Event event{.hash = hash, .kind = "delivered", .path = sighting.path};
  if (sighting.manifest) {
    const sql::Value id = writer.sql.query_value(
        "SELECT id FROM etl_file_audit WHERE content_hash = $1 AND pipeline = $2", {hash, identity_.pipeline});
    writer.set_manifest(id.integer(), *sighting.manifest);
    event.manifest = sighting.manifest->payload;
  }
  add_event(writer, event);
  return Arrival::kNewFile;
}

Arrival Intake::note_repeat(const Writer& writer, const Sighting& sighting, int64_t position) const {
  const std::string& hash = sighting.now.hash;
  const Record record = read_record(writer.sql.query(
      fmt::format("SELECT {} FROM etl_file_audit WHERE content_hash = $1 AND pipeline = $2", kRecordColumns),
      {hash, identity_.pipeline})[0]);
  // An adopted record has no events and no directory.
  const bool is_first_sight = record.directory.empty() && record.filename == base_name(sighting.path);
  if (is_first_sight) {
    writer.sql.execute("UPDATE etl_file_audit SET directory = $2, byte_count = $3 WHERE id = $1",
                       {record.id, identity_.directory, sighting.byte_count});
  }
  const bool has_returned =
      (sighting.may_have_returned || (sighting.returns_if_replaced && record.passed_over == PassedOver::kReplaced)) &&
      (pipeline::without_version(record.filename) == pipeline::without_version(base_name(sighting.path)) ||
       !writer.sql
            .query("SELECT 1 FROM etl_file_events WHERE content_hash = $1 AND pipeline = $2 AND path = $3",
                   {hash, identity_.pipeline, sighting.path})
            .empty());
  if (is_first_sight && !has_returned) return Arrival::kNothingNew;
  // It left before it ever loaded, so this is no duplicate, and it takes its turn from now.
  const bool is_sent_again = record.is_gone() && record.generation == 1 && !has_returned;
  const bool is_repeated = sighting.is_repeated && !has_returned && !is_sent_again;
  if (is_sent_again) {
    writer.sql.execute("UPDATE etl_file_audit SET passed_over = NULL, file_position = $2 WHERE id = $1",
                       {record.id, position});
  }

  if (has_returned || is_repeated) {
    writer.sql.execute(
        "UPDATE etl_file_audit SET state = 'PENDING', attempt_count = 0, claim_token = NULL, passed_over = NULL, "
        "generation = $2, file_position = $3, updated_at = $4, cause = $5 WHERE id = $1",
        {record.id, std::max(record.generation, sighting.ledger_generation) + 1, position, writer.now,
         to_value(has_returned ? delivery::Cause::kReturned : delivery::Cause::kRepeated)});
  }
  const bool waits_again = has_returned || is_sent_again || is_repeated;
  add_event(writer, {.hash = hash,
                     .kind = waits_again ? "returned" : "duplicate",
                     .path = sighting.path,
                     .detail = has_returned ? "the path holds these bytes again" : "same bytes as " + record.filename,
                     .manifest = sighting.manifest ? std::optional(sighting.manifest->payload) : std::nullopt});
  return waits_again ? Arrival::kReturned : Arrival::kDuplicate;
}

std::vector<Arrival> Intake::note_sightings(std::span<const Sighting> sightings) {
  std::vector<Arrival> arrivals(sightings.size());
  database_.write([&](const Writer& writer) {
    int64_t position = lock_and_get_last_position(writer);
    for (size_t i = 0; i < sightings.size(); ++i) arrivals[i] = note_sighting(writer, sightings[i], ++position);
    crash_point("audit.registering");
  });
  crash_point("audit.registered");
  return arrivals;
}

void Intake::note_passed_over(const std::vector<std::pair<std::string, std::string>>& files) {
  if (files.empty()) return;
  write_in_turn([&](const Writer& writer) {
    for (const auto& [path, reason] : files) {
      if (update_path(writer, path, {}, std::nullopt))
        add_event(writer, {.kind = "ignored", .path = path, .detail = reason});
    }
  });
}

void Intake::note_gone(const std::vector<const Record*>& records) {
  if (records.empty()) return;
  database_.write([&](const Writer& writer) {
    for (const Record* record : records) {
      if (writer.sql.execute("UPDATE etl_file_audit SET passed_over = 'gone' WHERE id = $1 AND state = $2 "
                             "AND passed_over IS NULL",
                             {record->id, to_string(record->state)}) > 0) {
        add_event(writer, {.hash = record->hash, .kind = "gone", .detail = "no longer in " + identity_.source_dir});
        // Requeuing a File that is not there must not hide that it failed.
        writer.sql.execute(
            "UPDATE etl_file_audit SET state = 'FAILED', error_message = 'it was requeued, but is no longer in the "
            "directory' WHERE id = $1 AND state = 'PENDING' AND generation = 1 AND EXISTS (SELECT 1 FROM "
            "etl_file_events WHERE content_hash = $2 AND pipeline = $3 AND kind = 'failed')",
            {record->id, record->hash, identity_.pipeline});
      }
    }
  });
}

void Intake::write_in_turn(const std::function<void(const Writer&)>& action) {
  database_.write([&](const Writer& writer) {
    lock_and_get_last_position(writer);
    action(writer);
  });
}

int64_t Intake::settle(const std::vector<Settlement>& settlements) {
  int64_t settled = 0;
  if (settlements.empty()) return settled;
  database_.write([&](const Writer& writer) {
    settled = 0;
    for (const auto& [record, outcome] : settlements) {
      if (writer.sql.execute(
              "UPDATE etl_file_audit SET state = 'COMMITTED', generation = $4, row_count = $5, passed_over = $6, "
              "quarantined_row_count = $8, quarantine_path = $9, same_as = $10, row_digest = $11, erased_row_count = "
              "$12, erasures = coalesce($13, erasures), checked = $14, updated_at = $7 WHERE id = $1 AND "
              "state = $2 AND "
              "generation = $3",
              {record->id, to_string(record->state), record->generation, outcome.generation, outcome.row_count,
               to_value(outcome.passed_over), writer.now, outcome.quarantined_count, outcome.quarantine_path,
               outcome.same_as, outcome.row_digest, outcome.erased_count, outcome.erasures,
               outcome.checked.to_text()}) == 0) {
        continue;
      }
      ++settled;
      add_event(writer, {.hash = record->hash, .kind = "already_loaded", .detail = outcome.describe()});
    }
  });
  crash_point("audit.settled");
  return settled;
}

void Intake::note_replaced(const delivery::KnownFile& file, const std::string& why) {
  database_.write([&](const Writer& writer) {
    if (writer.sql.execute(
            "UPDATE etl_file_audit SET passed_over = 'replaced', row_count = 0, quarantined_row_count = 0, "
            "settled_row_count = NULL, erased_row_count = NULL, "
            "updated_at = $4 WHERE content_hash = $1 AND pipeline = $2 AND generation = $3 AND state = 'COMMITTED' "
            "AND passed_over IS NULL",
            {file.hash, identity_.pipeline, file.entry.generation, writer.now}) > 0) {
      add_event(writer, {.hash = file.hash, .kind = "replaced", .detail = why});
    }
  });
}

void Intake::start_reload(const Record& record, int64_t generation, ReloadAs age) {
  database_.write([&](const Writer& writer) {
    const int64_t newest = lock_and_get_last_position(writer) + 1;
    const char* last_news =
        "SELECT kind FROM etl_file_events WHERE content_hash = $1 AND pipeline = $2 AND kind IN ('returned', "
        "'committed', 'already_loaded') ORDER BY id DESC LIMIT 1";
    const bool has_come_again = age == ReloadAs::kLastDelivered &&
                                writer.sql.query_value(last_news, {record.hash, record.pipeline}).text() == "returned";
    writer.sql.execute(
        "UPDATE etl_file_audit SET generation = $2, file_position = $3, cause = $5 WHERE id = $1 AND generation = $4",
        {record.id, generation, age == ReloadAs::kNewest ? newest : record.position, kGenerationToBeChosen,
         to_value(has_come_again ? delivery::Cause::kReturned : record.cause)});
  });
  crash_point("audit.reload_started");
}

}  // namespace filedge::audit
