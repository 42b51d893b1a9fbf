#include "ingest/audit/browse.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "ingest/audit/scope_internal.h"

namespace filedge::audit {
namespace {

constexpr const char* kStandingWords[] = {"failed",    "stuck",       "retrying", "gone",       "settled",
                                          "waiting",   "loading",     "undone",   "superseded", "replaced",
                                          "duplicate", "quarantined", "loaded"};

std::string standing_expression(const Scope& scope) {
  constexpr double kStuckSeconds = kStuckAfterMinutes * 60;
  // The first that holds decides.
  const std::pair<Standing, std::string> rules[] = {
      {Standing::kUndone, "state = 'COMMITTED' AND passed_over = 'undone'"},
      {Standing::kSuperseded, "state = 'COMMITTED' AND passed_over = 'superseded'"},
      {Standing::kReplaced, "state = 'COMMITTED' AND passed_over = 'replaced'"},
      {Standing::kDuplicate, "state = 'COMMITTED' AND passed_over = 'duplicate'"},
      {Standing::kReplaced, scope.is_overwritten()},
      {Standing::kQuarantined, Scope::kHasRowsInQuarantine},
      {Standing::kLoaded, "state = 'COMMITTED'"},
      {Standing::kSettled, "passed_over IN ('mended', 'dismissed')"},
      {Standing::kFailed, Scope::has_failed_for_good()},
      {Standing::kGone, "passed_over = 'gone'"},
      {Standing::kRetrying, "state = 'FAILED'"},
      {Standing::kStuck, Scope::has_waited_over(kStuckSeconds)},
      {Standing::kStuck, scope.is_abandoned(kStuckSeconds)},
      {Standing::kLoading, "state = 'PROCESSING'"},
      {Standing::kWaiting, "true"}};
  std::string expression = "CASE";
  for (const auto& [standing, condition] : rules) {
    expression += fmt::format(" WHEN {} THEN {}", condition, static_cast<int>(standing));
  }
  return expression + " END";
}

Standing read_standing(const sql::Value& number) { return static_cast<Standing>(number.integer()); }

std::string matches_text(const std::string& text, bool has_events, sql::Row& parameters) {
  const std::string escaped = like_pattern(text);
  const std::string start = sql::add_parameters(parameters, {ascii_lower(escaped) + "%"});
  const std::string part = sql::add_parameters(parameters, {"%" + escaped + "%"});
  const auto holds = [&](const char* column) {
    return fmt::format("lower({}) LIKE lower({}) ESCAPE '!'", column, part);
  };
  std::vector<std::string> ways = {fmt::format("content_hash LIKE {} ESCAPE '!'", start),
                                   holds("coalesce(delivered_path, filename)"), holds("source_name"),
                                   "state = 'FAILED' AND " + holds("error_message")};
  if (has_events) {
    ways.push_back(
        fmt::format("(content_hash, pipeline) IN (SELECT content_hash, pipeline FROM etl_file_events WHERE kind = "
                    "'duplicate' AND {})",
                    holds("path")));
  }
  return "(" + join(ways, " OR ") + ")";
}

}  // namespace

const char* to_string(Standing standing) { return kStandingWords[static_cast<int>(standing)]; }

std::optional<Standing> parse_standing(std::string_view word) {
  for (size_t i = 0; i < std::size(kStandingWords); ++i) {
    if (word == kStandingWords[i]) return static_cast<Standing>(i);
  }
  return std::nullopt;
}

Browser::Browser(Database& database, PipelineFilter pipeline)
    : database_(database), pipeline_(std::move(pipeline)), standing_(standing_expression(Scope(database, pipeline_))) {}

std::vector<Tally> Browser::tallies() const {
  const std::string list = fmt::format(
      "pipeline, {}, {}, count(*), sum(row_count - coalesce(erased_row_count, 0)), sum(quarantined_row_count - "
      "coalesce(settled_row_count, 0)), sum(byte_count)",
      standing_, database_.time_text("max(updated_at)"));
  const std::string hour =
      database_.is_postgres() ? "date_trunc('hour', updated_at AT TIME ZONE 'UTC')" : "substr(updated_at, 1, 13)";
  std::vector<Tally> tallies;
  for (const sql::Row& row :
       Scope(database_, pipeline_).select(list, "true", {}, "GROUP BY 1, 2, " + hour + " ORDER BY 1, 2, 3")) {
    tallies.push_back({row[0].text(), read_standing(row[1]), row[2].text(), row[3].integer(), row[4].integer(),
                       row[5].integer(), row[6].integer()});
  }
  return tallies;
}

std::map<std::string, int64_t> Browser::duplicates() const {
  std::map<std::string, int64_t> counts;
  if (!database_.has_events()) return counts;
  database_.read([&](sql::Connection& connection) {
    connection.run(
        "SELECT pipeline, count(*) FROM etl_file_events WHERE kind = 'duplicate' AND pipeline = coalesce($1, pipeline) "
        "GROUP BY 1",
        {pipeline_}, [&](const sql::Row& row) { counts[row[0].text()] = row[1].integer(); });
  });
  return counts;
}

int64_t Browser::last_event() const {
  int64_t last = 0;
  if (!database_.has_events()) return last;
  database_.read([&](sql::Connection& connection) {
    last = connection.query_value("SELECT max(id) FROM etl_file_events").integer();
  });
  return last;
}

Matches Browser::search(const Search& search) const {
  sql::Row parameters;
  std::string condition = search.text.empty() ? "true" : matches_text(search.text, database_.has_events(), parameters);
  if (search.standing) {
    condition += fmt::format(" AND {} = {}", standing_, static_cast<int>(*search.standing));
    // These say nothing new, but let an index pass over the loaded Files, which are nearly all.
    if (*search.standing < Standing::kUndone) condition += " AND state IN ('PENDING', 'PROCESSING', 'FAILED')";
  }
  const Scope scope(database_, pipeline_);
  const std::string page = fmt::format("ORDER BY id DESC LIMIT {} OFFSET {}", search.limit, search.skip);
  return {scope.total("count(*)", condition, parameters), fetch(scope.select("id", condition, parameters, page))};
}

void Browser::for_each_batch(size_t size, const std::function<void(std::vector<Listed>)>& action) const {
  const std::vector<sql::Row> ids = Scope(database_, pipeline_).select("id", "true", {}, "ORDER BY id DESC");
  for (size_t at = 0; at < ids.size(); at += size) {
    action(fetch(std::span(ids).subspan(at, std::min(size, ids.size() - at))));
  }
}

std::optional<Listed> Browser::find(const std::string& hash) const {
  constexpr size_t kShortestStart = 4;
  const Scope scope(database_, pipeline_);
  std::vector<Listed> found = fetch(scope.select("id", "content_hash = $1", {storable(hash)}));
  if (found.empty() && hash.size() >= kShortestStart) {
    found = fetch(
        scope.select("id", "content_hash LIKE $1 ESCAPE '!'", {like_pattern(ascii_lower(hash)) + "%"}, "LIMIT 100"));
    const auto is_another = [&](const Listed& file) {
      return file.details.record.hash != found[0].details.record.hash;
    };
    if (std::ranges::any_of(found, is_another)) return std::nullopt;
  }
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

// Choosing by id first keeps whole records, with their manifests, out of the sort.
std::vector<Listed> Browser::fetch(std::span<const sql::Row> ids) const {
  std::vector<Listed> files;
  if (ids.empty()) return files;
  std::vector<std::string> numbers;
  for (const sql::Row& id : ids) numbers.push_back(std::to_string(id[0].integer()));
  const Scope scope(database_, std::nullopt);
  for (const sql::Row& row : scope.select(scope.details_columns() + ", " + standing_,
                                          "id IN (" + join(numbers, ", ") + ")", {}, "ORDER BY id DESC")) {
    files.push_back({Scope::read_details(row), read_standing(row.back())});
  }
  return files;
}

}  // namespace filedge::audit
