#include "ingest/audit/lateness.h"

#include <fmt/format.h>

#include <algorithm>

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

std::optional<int64_t> latest(Database& database, const char* column, const std::string& source,
                              const std::string& pipeline) {
  const std::string statement =
      fmt::format("SELECT {} FROM {}", database.time_text(fmt::format("max({})", column)), source);
  return parse_timestamp(database.query_if_current(statement, {pipeline}).at(0)[0].text());
}

std::optional<int64_t> last_new_file(Database& database, const std::string& pipeline) {
  return latest(database, "created_at",
                fmt::format("etl_file_audit WHERE pipeline = $1 AND state = 'COMMITTED' AND coalesce(passed_over, "
                            "'replaced') = 'replaced' AND {}",
                            Scope::kIsNoRedrop),
                pipeline);
}

// Yesterday's rows again are no delivery. The same snapshot is one, and so is another File without rows.
std::optional<int64_t> last_telling_repeat(Database& database, const std::string& pipeline, bool is_snapshot) {
  return latest(database, "occurred_at",
                fmt::format("etl_file_events AS e JOIN etl_file_audit AS a USING (pipeline, content_hash) JOIN "
                            "etl_file_audit AS o ON o.pipeline = a.pipeline AND o.content_hash = coalesce(a.same_as, "
                            "a.content_hash) WHERE e.pipeline = $1 AND kind IN ('duplicate', 'returned') AND o.state = "
                            "'COMMITTED' AND o.passed_over IS NULL{}",
                            is_snapshot ? "" : " AND o.row_count = 0"),
                pipeline);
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
  std::optional<int64_t> arrival = last_new_file(database, pipeline);
  if (!missed_deadline(expect, arrival, since, now_micros())) return std::nullopt;
  arrival = std::max(arrival, last_telling_repeat(database, pipeline, rows[0][2].text() == "truncate"));
  const std::optional<int64_t> deadline = missed_deadline(expect, arrival, since, now_micros());
  if (!deadline) return std::nullopt;
  return Lateness{*deadline,
                  fmt::format("A File was due by {}. {}", in_words(*deadline, expect.timezone),
                              arrival ? "The last that loaded came at " + in_words(*arrival, expect.timezone) + "."
                                      : "None has ever loaded.")};
}

}  // namespace filedge::audit
