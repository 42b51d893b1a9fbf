#include "ingest/audit/proofs.h"

#include <fmt/format.h>

#include "base/json.h"

namespace filedge::audit {
namespace {

std::string report_of(const Proof& proof) {
  Json findings = Json::array();
  for (const ProofFinding& each : proof.findings) {
    findings.push_back(
        {{"kind", each.kind}, {"filename", each.filename}, {"content_hash", each.hash}, {"problem", each.problem}});
  }
  Json gaps = Json::array();
  for (const AllowedGap& gap : proof.allowed_gaps) gaps.push_back(gap.to_string());
  return dump_json({{"findings", findings},
                    {"error", proof.error.value_or("")},
                    {"proved_files", proof.proved_files},
                    {"counted_files", proof.counted_files},
                    {"seal", proof.seal},
                    {"allowed_gaps", gaps}});
}

void read_report(const std::string& text, Proof& proof) {
  try {
    const Json report = Json::parse(text);
    for (const Json& each : report.at("findings"))
      proof.findings.push_back({each.at("kind"), each.at("filename"), each.at("content_hash"), each.at("problem")});
    for (const Json& gap : report.at("allowed_gaps")) proof.allowed_gaps.push_back(AllowedGap::parse(gap));
    if (const std::string error = report.at("error"); !error.empty()) proof.error = error;
    proof.proved_files = report.at("proved_files");
    proof.counted_files = report.at("counted_files");
    proof.seal = report.at("seal");
  } catch (const Json::exception&) {
    proof.error = "its record in etl_proofs is damaged.";
  }
}

Depth depth_in(const sql::Value& number) { return static_cast<Depth>(std::clamp<int64_t>(number.integer(), 0, 2)); }

std::optional<Proof> latest_where(Database& database, const std::string& pipeline, const char* condition) {
  const auto rows = database.query_if_current(
      fmt::format(
          "SELECT {}, actor, depth, finding_count, depth_to_clear, report FROM etl_proofs AS p WHERE pipeline = $1 "
          "AND {} ORDER BY id DESC LIMIT 1",
          database.time_text("verified_at"), condition),
      {pipeline});
  if (rows.empty()) return std::nullopt;
  const sql::Row& row = rows[0];
  Proof proof{
      .time = row[0].text(), .actor = row[1].text(), .depth = depth_in(row[2]), .finding_count = row[3].integer()};
  if (!row[4].is_null()) proof.depth_to_clear = depth_in(row[4]);
  read_report(row[5].text(), proof);
  return proof;
}

}  // namespace

const char* to_string(Depth depth) { return std::array{"counts", "digests", "files"}.at(static_cast<size_t>(depth)); }

std::optional<std::string> record_proof(const std::string& url, const std::string& pipeline, const Proof& proof) {
  try {
    Database database(url, sql::Access::kWrite);
    if (!database.open_as_it_is())
      return database.exists() ? "the Audit DB has an earlier format, until `filedge run` migrates it."
                               : "there is no Audit DB.";
    const sql::Value to_clear =
        proof.depth_to_clear ? sql::Value(static_cast<int64_t>(*proof.depth_to_clear)) : sql::Value();
    database.write([&](const Writer& writer) {
      writer.sql.execute(
          "INSERT INTO etl_proofs (pipeline, verified_at, actor, depth, outcome, finding_count, depth_to_clear, "
          "report) "
          "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
          {pipeline, writer.now, current_actor(), static_cast<int64_t>(proof.depth), proof.outcome(),
           proof.finding_count, to_clear, report_of(proof)});
    });
    return std::nullopt;
  } catch (const Unavailable& refusal) {
    return refusal.what();
  }
}

std::optional<Proof> latest_proof(Database& database, const std::string& pipeline) {
  return latest_where(database, pipeline, "true");
}

std::optional<Proof> latest_verdict(Database& database, const std::string& pipeline) {
  return latest_where(database, pipeline, "outcome <> 'error'");
}

std::optional<Proof> standing_findings(Database& database, const std::string& pipeline) {
  return latest_where(
      database, pipeline,
      "depth_to_clear IS NOT NULL AND NOT EXISTS (SELECT 1 FROM etl_proofs AS later WHERE later.pipeline = "
      "p.pipeline AND later.id > p.id AND later.outcome <> 'error' AND later.depth >= p.depth_to_clear)");
}

}  // namespace filedge::audit
