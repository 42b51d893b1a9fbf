#include "ingest/audit/lateness.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/json.h"
#include "base/time.h"
#include "format/rows/values/time_zone.h"
#include "ingest/audit/deadline.h"
#include "ingest/audit/scope_internal.h"

namespace filedge::audit {
namespace {

pipeline::Expectation parse_expectation(const std::string& text) {
  const Json fields = Json::parse(text);
  pipeline::Expectation expect{
      .weekdays = fields.at("weekdays"), .except_days = fields.at("except_days"), .timezone = fields.at("timezone")};
  if (!fields.at("by_minute").is_null()) expect.by_minute = fields.at("by_minute").get<int>();
  if (!fields.at("within_seconds").is_null()) expect.within_seconds = fields.at("within_seconds").get<int64_t>();
  return expect;
}

// Adds the last two, and keeps the latest first.
void add_times(Database& database, const char* column, const std::string& source, const std::string& pipeline,
               std::vector<int64_t>& times) {
  for (const sql::Row& row : database.query_if_current(
           fmt::format("SELECT {} FROM {} ORDER BY {} DESC LIMIT 2", database.time_text(column), source, column),
           {pipeline})) {
    times.push_back(parse_timestamp(row[0].text()).value_or(0));
  }
  std::ranges::sort(times, std::greater());
}

void add_new_files(Database& database, const std::string& pipeline, std::vector<int64_t>& times) {
  add_times(database, "created_at",
            fmt::format("etl_file_audit WHERE pipeline = $1 AND state = 'COMMITTED' AND coalesce(passed_over, "
                        "'replaced') = 'replaced' AND {}",
                        Scope::kIsNoRedrop),
            pipeline, times);
}

// Yesterday's rows again are no delivery. The same snapshot is one, and so is another File without rows.
void add_repeats(Database& database, const std::string& pipeline, bool is_snapshot, std::vector<int64_t>& times) {
  add_times(database, "occurred_at",
            fmt::format("etl_file_events AS e JOIN etl_file_audit AS a USING (pipeline, content_hash) JOIN "
                        "etl_file_audit AS o ON o.pipeline = a.pipeline AND o.content_hash = coalesce(a.same_as, "
                        "a.content_hash) WHERE e.pipeline = $1 AND kind IN ('duplicate', 'returned') AND o.state = "
                        "'COMMITTED' AND o.passed_over IS NULL{}",
                        is_snapshot ? "" : " AND o.row_count = 0"),
            pipeline, times);
}

std::string in_words(int64_t instant, const std::string& timezone) {
  const std::unique_ptr<rows::TimeZone> zone = rows::TimeZone::find(timezone);
  const std::string time = format_timestamp(zone ? zone->to_local(instant) : instant);
  return fmt::format("{} {} {}", time.substr(0, kDateChars), time.substr(kDateChars + 1, 5), zone ? timezone : "UTC");
}

}  // namespace

std::string to_text(const pipeline::Expectation& expect) {
  return dump_json({{"by_minute", json_or_null(expect.by_minute)},
                    {"weekdays", expect.weekdays},
                    {"except_days", expect.except_days},
                    {"within_seconds", json_or_null(expect.within_seconds)},
                    {"timezone", expect.timezone}});
}

std::optional<Lateness> lateness_of(Database& database, const std::string& pipeline) {
  const std::vector<sql::Row> rows = database.query_if_current(
      fmt::format(
          "SELECT expectation, {}, write_mode FROM etl_pipelines WHERE pipeline = $1 AND expectation IS NOT NULL",
          database.time_text("expected_since")),
      {pipeline});
  if (rows.empty()) return std::nullopt;
  const pipeline::Expectation expect = parse_expectation(rows[0][0].text());
  const int64_t since = parse_timestamp(rows[0][1].text()).value_or(0);
  std::vector<int64_t> arrivals;
  add_new_files(database, pipeline, arrivals);
  if (!missed_deadline(expect, arrivals, since, now_micros())) return std::nullopt;
  add_repeats(database, pipeline, rows[0][2].text() == "truncate" || rows[0][2].text() == "upsert", arrivals);
  const std::optional<int64_t> deadline = missed_deadline(expect, arrivals, since, now_micros());
  if (!deadline) return std::nullopt;
  const std::string last =
      arrivals.empty() ? "None is on record" : "The last that loaded came at " + in_words(arrivals[0], expect.timezone);
  return Lateness{*deadline, fmt::format("A File was due by {}. {}.", in_words(*deadline, expect.timezone), last)};
}

}  // namespace filedge::audit
