#include "ingest/audit/seal.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/sha256.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"

namespace filedge::audit {
namespace {

constexpr size_t kEventsPerQuery = 5000;
constexpr size_t kDigestChars = 64;
// Longer than the server lets one of our transactions stall.
constexpr double kLongestWaitSeconds = 30;

std::set<std::string> event_writers(sql::Connection& connection) {
  std::set<std::string> transactions;
  connection.run(
      "SELECT virtualtransaction FROM pg_locks WHERE relation = to_regclass('etl_file_events') AND mode = "
      "'RowExclusiveLock' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
      {}, [&](const sql::Row& row) { transactions.insert(row[0].text()); });
  return transactions;
}

// PostgreSQL hands out ids before the commit, so a lower one can appear later. Whoever holds such an id locked the
// table before taking it.
bool outwait_writers(sql::Connection& connection) {
  if (connection.query_value("SELECT CAST(pg_is_in_recovery() AS INTEGER)").integer() != 0) return false;
  const double deadline = steady_seconds() + kLongestWaitSeconds;
  std::set<std::string> awaited = event_writers(connection);
  while (!awaited.empty()) {
    if (steady_seconds() > deadline) return false;
    sleep_unless_stopped(0.02);
    const std::set<std::string> running = event_writers(connection);
    std::erase_if(awaited, [&](const std::string& transaction) { return !running.contains(transaction); });
  }
  return true;
}

void add_field(Sha256& digest, const sql::Value& value) {
  const std::string text = value.text();
  digest.update(value.is_null() ? "-," : fmt::format("{}:{},", text.size(), text));
}

}  // namespace

std::string Seal::to_string() const { return fmt::format("v1:{}:{}:{}", last_event_id, event_count, digest); }

Seal Seal::parse(const std::string& text) {
  const std::string word(trim(text));
  const std::vector<std::string> parts = split(word, ':');
  Seal seal;
  if (parts.size() == 4) seal = {number_from(parts[1]).value_or(0), number_from(parts[2]).value_or(0), parts[3]};
  if (seal.to_string() != word || seal.digest.size() != kDigestChars) {
    throw ConfigError(quote(text) + " is not a seal that this Filedge knows. One looks like v1:42:40: and 64 digits.");
  }
  return seal;
}

std::optional<int64_t> last_settled_event(Database& database) {
  std::optional<int64_t> last = 0;
  if (!database.has_events()) return last;
  database.read([&](sql::Connection& connection) {
    last = connection.query_value("SELECT max(id) FROM etl_file_events").integer();
    if (database.is_postgres() && !outwait_writers(connection)) last.reset();
  });
  return last;
}

Seal seal(Database& database, const std::string& pipeline, int64_t last_event_id) {
  Seal result{.last_event_id = last_event_id};
  Sha256 digest;
  add_field(digest, pipeline);
  const std::string statement = fmt::format(
      "SELECT id, {}, content_hash, kind, path, detail, manifest_payload, run_id, actor FROM etl_file_events "
      "WHERE pipeline = $1 AND id > $2 AND id <= $3 ORDER BY id LIMIT {}",
      database.time_text("occurred_at"), kEventsPerQuery);
  int64_t after = std::numeric_limits<int64_t>::min();
  for (bool has_more = database.has_events(); has_more;) {
    std::vector<sql::Row> events;
    database.read(
        [&](sql::Connection& connection) { events = connection.query(statement, {pipeline, after, last_event_id}); });
    for (const sql::Row& event : events) {
      for (const sql::Value& value : event) add_field(digest, value);
      after = event[0].integer();
    }
    result.event_count += std::ssize(events);
    has_more = events.size() == kEventsPerQuery;
  }
  result.digest = digest.finish_hex();
  return result;
}

}  // namespace filedge::audit
