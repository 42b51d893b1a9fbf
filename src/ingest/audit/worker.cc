#include "ingest/audit/worker.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <map>

#include "base/crash_point.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "base/time.h"

namespace filedge::audit {
namespace {

using Kind = Verdict::Kind;

const char* event_for(Kind kind) {
  constexpr const char* kEvents[] = {"committed", "already_loaded", "superseded", "duplicate",
                                     "failed",    "released",       "gone",       "failed"};
  return kEvents[static_cast<int>(kind)];
}

}  // namespace

Worker::Worker(Database& database, RunIdentity identity, int64_t retry_cap, double stale_seconds)
    : database_(database),
      identity_(std::move(identity)),
      retry_cap_(retry_cap),
      stale_seconds_(stale_seconds),
      presence_(database),
      heartbeat_([this](const std::stop_token& stop) { beat_until(stop); }) {}

Worker::~Worker() {
  heartbeat_.request_stop();
  heartbeat_.join();
  try {
    database_.try_once([&](sql::Connection& connection) { presence_.leave(connection, id_); });
  } catch (const std::exception& error) {
    log::write(log::Level::kDebug, "audit.leave", error.what());
  }
}

void Worker::beat_until(const std::stop_token& stop) {
  const std::chrono::duration<double> interval(std::clamp(stale_seconds_ / 4, 0.1, 15.0));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wakeup;
  while (!wakeup.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    try {
      // One statement, so that a worker that stalls here holds no locks on a server.
      database_.try_once([&](sql::Connection& connection) {
        presence_.announce(connection, id_);
        sql::Row parameters = {id_};
        const std::string now = database_.is_postgres()
                                    ? "clock_timestamp()"
                                    : sql::add_parameters(parameters, {format_timestamp(now_micros())});
        connection.execute(
            fmt::format("UPDATE etl_file_audit SET heartbeat_at = {} WHERE id IN (SELECT id FROM etl_file_audit "
                        "WHERE state = 'PROCESSING' AND worker_id = $1{})",
                        now, database_.skip_locked()),
            parameters);
      });
    } catch (const std::exception& error) {
      log::write(log::Level::kDebug, "audit.heartbeat", error.what());
    }
  }
}

void Worker::claim(std::span<Claim> claims) {
  const std::string token = random_hex(32);
  const std::string statement = fmt::format(
      "UPDATE etl_file_audit SET state = 'PROCESSING', claim_token = $1, worker_id = $2, run_id = $3, claimed_at = $4, "
      "heartbeat_at = $4, updated_at = $4, retry_cap = $5, directory = $6, passed_over = NULL, delivered_path = "
      "coalesce($11, delivered_path) "
      "WHERE id = (SELECT id FROM etl_file_audit WHERE id = $7 AND state = $8 AND attempt_count = $9 "
      "AND generation = $10{})",
      database_.skip_locked());

  database_.write([&](const Writer& writer) {
    presence_.announce(writer.sql, id_);
    for (Claim& claim : claims) {
      const Record& record = claim.record;
      // This is a repeat, and the first try may have been committed.
      if (!claim.token.empty() &&
          !writer.sql.query("SELECT 1 FROM etl_file_audit WHERE id = $1 AND claim_token = $2", {record.id, token})
               .empty()) {
        continue;
      }
      const bool taken =
          writer.sql.execute(statement, {token, id_, identity_.run_id, writer.now, retry_cap_, identity_.directory,
                                         record.id, to_string(record.state), record.attempt_count, record.generation,
                                         claim.path_gives_values ? claim.path : sql::Value()}) > 0;
      claim.token = taken ? token : "";
      if (!taken) continue;
      Event event{identity_.pipeline, record.hash, "claimed", claim.path,
                  fmt::format("attempt {}", record.attempt_count + 1)};
      event.run_id = identity_.run_id;
      if (claim.manifest && writer.set_manifest(record.id, *claim.manifest)) event.manifest = claim.manifest->payload;
      writer.add_event(event);
    }
    crash_point("audit.claiming");
  });
  crash_point("audit.claimed");
}

bool Worker::record(const Writer& writer, const Verdict& verdict) const {
  const Claim& claim = *verdict.claim;
  sql::Row parameters = {claim.record.id, claim.token, writer.now};
  const auto value = [&](const sql::Value& parameter) { return sql::add_parameters(parameters, {parameter}); };

  std::string changes;
  if (verdict.kind == Kind::kFailed || verdict.kind == Kind::kWaiting) {
    changes = "state = 'FAILED', error_message = " + value(storable(verdict.detail));
    if (verdict.kind == Kind::kFailed) changes += ", attempt_count = attempt_count + 1";
  } else if (verdict.kind == Kind::kReleased || verdict.kind == Kind::kGone) {
    changes = "state = " + value(to_string(claim.record.state));
  } else {
    const Outcome& outcome = verdict.outcome;
    changes = "state = 'COMMITTED', row_count = " + value(outcome.row_count);
    changes += ", generation = " + value(outcome.generation);
    changes += ", quarantined_row_count = " + value(outcome.quarantined_count);
    changes += ", quarantine_path = " + value(outcome.quarantine_path);
    changes += ", row_digest = " + value(outcome.row_digest);
    changes += ", checked = " + value(outcome.checked.to_text());
    if (outcome.erasures) changes += ", erasures = " + value(outcome.erasures);
    if (outcome.erasures) changes += ", erased_row_count = " + value(outcome.erased_count);
    if (outcome.quarantine_faults) changes += ", quarantine_faults = " + value(outcome.quarantine_faults);
    if (outcome.same_as) changes += ", same_as = " + value(outcome.same_as);
    if (outcome.passed_over != PassedOver::kNo) changes += ", passed_over = " + value(to_value(outcome.passed_over));
  }
  if (verdict.kind == Kind::kGone) changes += ", passed_over = 'gone'";

  if (writer.sql.execute(fmt::format("UPDATE etl_file_audit SET {}, updated_at = $3 WHERE id = $1 AND claim_token = $2 "
                                     "AND state = 'PROCESSING'",
                                     changes),
                         parameters) > 0) {
    const auto add_event = [&](const char* kind, const std::string& detail) {
      writer.add_event(
          {identity_.pipeline, claim.record.hash, kind, claim.path, detail, std::nullopt, identity_.run_id});
    };
    if (!verdict.new_columns.empty()) add_event("new_columns", verdict.new_columns);
    add_event(event_for(verdict.kind), verdict.detail);
    return true;
  }
  // The token is still ours if this repeats a write that went through. If not, we were taken for dead.
  const sql::Row ours = {claim.record.id, claim.token};
  writer.sql.execute(
      "UPDATE etl_file_audit SET death_count = death_count - 1 WHERE id = $1 AND death_count > 0 "
      "AND coalesce(claim_token, '') <> $2",
      ours);
  return !writer.sql.query("SELECT 1 FROM etl_file_audit WHERE id = $1 AND claim_token = $2", ours).empty();
}

std::vector<bool> Worker::finish(std::span<const Verdict> verdicts) {
  std::vector<bool> held(verdicts.size());
  if (verdicts.empty()) return held;
  database_.write([&](const Writer& writer) {
    for (size_t i = 0; i < verdicts.size(); ++i) held[i] = record(writer, verdicts[i]);
    crash_point("audit.finishing");
  });
  crash_point("audit.finished");
  return held;
}

std::vector<Record> Worker::reclaim() {
  const sql::Row others = {identity_.pipeline, id_};
  const std::string condition = "state = 'PROCESSING' AND pipeline = $1 AND coalesce(worker_id, '') <> $2";
  std::vector<Record> freed;
  if (database_.records(condition, others).empty()) return freed;

  database_.write([&](const Writer& writer) {
    freed.clear();
    std::map<std::string, std::vector<sql::Row>> by_worker;
    for (sql::Row& row : writer.sql.query(
             fmt::format("SELECT {}, worker_id, {} FROM etl_file_audit WHERE {}{}", kRecordColumns,
                         database_.time_text("coalesce(heartbeat_at, claimed_at)"), condition, database_.skip_locked()),
             others)) {
      by_worker[row[kRecordColumnCount].text()].push_back(std::move(row));
    }
    for (const auto& [worker_id, rows] : by_worker) {
      const bool dead = presence_.is_dead(writer.sql, worker_id);
      for (const sql::Row& row : rows) {
        const int64_t silence = writer.now_micros - parse_timestamp(row.back().text()).value_or(0);
        if (!dead && static_cast<double>(silence) < stale_seconds_ * kMicrosPerSecond) continue;
        freed.push_back(free_claim(writer, read_record(row),
                                   fmt::format("worker {} {}", worker_id, dead ? "died" : "stopped answering"),
                                   rows.size() == 1));
      }
    }
  });
  crash_point("audit.reclaimed");
  return freed;
}

Record Worker::free_claim(const Writer& writer, Record record, const std::string& reason, bool was_alone) const {
  ++record.interruption_count;
  record.death_count += was_alone ? 1 : 0;
  record.state = record.death_count >= kMostDeaths ? State::kFailed : State::kPending;
  writer.sql.execute(
      "UPDATE etl_file_audit SET state = $2, interruption_count = $3, death_count = $4, claim_token = NULL, "
      "updated_at = $5 WHERE id = $1",
      {record.id, to_string(record.state), record.interruption_count, record.death_count, writer.now});
  writer.add_event({identity_.pipeline, record.hash, "reclaimed", "", reason, std::nullopt, identity_.run_id});
  if (record.state == State::kFailed) {
    const std::string message = fmt::format(
        "{} workers died while loading this File alone. Look for a memory or time limit that kills them, then requeue "
        "it.",
        kMostDeaths);
    writer.sql.execute("UPDATE etl_file_audit SET error_message = $2 WHERE id = $1", {record.id, message});
    writer.add_event({identity_.pipeline, record.hash, "failed", "", message, std::nullopt, identity_.run_id});
  }
  return record;
}

bool Worker::has_company() {
  bool found = false;
  database_.read([&](sql::Connection& connection) {
    const auto workers = connection.query(
        "SELECT DISTINCT worker_id FROM etl_file_audit WHERE state = 'PROCESSING' AND worker_id <> $1 AND pipeline = "
        "$2",
        {id_, identity_.pipeline});
    found = std::ranges::any_of(workers,
                                [&](const sql::Row& row) { return !presence_.is_dead(connection, row[0].text()); });
  });
  return found;
}

}  // namespace filedge::audit
