#include "ingest/report/documents.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/time.h"
#include "format/manifest/merged_offsets.h"
#include "ingest/audit/attention.h"

namespace filedge::report {
namespace {

using audit::Standing;

// More would not be read, and `verify` lists them all.
constexpr size_t kMostFaultsPerPartition = 200;

// Milliseconds, as JavaScript counts time.
Json instant(const std::string& text) {
  const auto micros = parse_timestamp(text);
  return micros ? Json(*micros / 1000) : Json();
}

// As text, because JavaScript's numbers have only 53 bits.
Json offsets_json(const audit::Offsets& offsets) {
  return Json::array({std::to_string(offsets.first), std::to_string(offsets.last)});
}

Json holder_json(const audit::Holder& holder) {
  constexpr const char* kFates[] = {"loaded", "waiting", "failed", "gone", "undone", "duplicate"};
  return {{"name", holder.filename}, {"hash", holder.hash}, {"fate", kFates[static_cast<int>(holder.fate)]}};
}

Json partition_json(const audit::PartitionCoverage& partition) {
  Json faults = Json::array();
  const auto add = [&](const char* kind, const audit::Offsets& offsets, Json files) {
    if (faults.size() == kMostFaultsPerPartition) return;
    faults.push_back({{"kind", kind}, {"offsets", offsets_json(offsets)}, {"files", std::move(files)}});
  };
  const auto add_gaps = [&](const char* kind) {
    int64_t count = 0;
    for (const audit::Gap& gap : partition.gaps) {
      if ((gap.is_waiting() ? "waiting" : gap.is_allowed ? "allowed" : "gap") != std::string_view(kind)) continue;
      ++count;
      add(kind, gap.offsets, gap.holder ? Json::array({holder_json(*gap.holder)}) : Json::array());
    }
    return count;
  };
  const int64_t gaps = add_gaps("gap");
  for (const audit::Overlap& overlap : partition.overlaps) {
    add("overlap", overlap.offsets, Json::array({holder_json(overlap.earlier), holder_json(overlap.later)}));
  }
  const int64_t waiting = add_gaps("waiting");
  const int64_t allowed = add_gaps("allowed");
  return {
      {"pipeline", partition.pipeline},
      {"topic", partition.topic},
      {"topicId", partition.topic_id},
      {"partition", std::to_string(partition.partition)},
      {"extent", offsets_json(partition.extent)},
      {"deadLetters", partition.dead_letters},
      {"counts", {{"gap", gaps}, {"overlap", partition.overlaps.size()}, {"waiting", waiting}, {"allowed", allowed}}},
      {"faults", std::move(faults)}};
}

Json proof_json(const std::optional<audit::Proof>& proof) {
  if (!proof) return nullptr;
  return {{"time", instant(proof->time)},     {"actor", proof->actor},         {"depth", to_string(proof->depth)},
          {"findings", proof->finding_count}, {"proved", proof->proved_files}, {"counted", proof->counted_files}};
}

Json pipeline_json(audit::Database& database, const std::string& name, const Commands& commands) {
  Json document = {{"pipeline", name}, {"run", nullptr}, {"proof", proof_json(audit::latest_verdict(database, name))}};
  for (const audit::PipelineRuns& runs : audit::last_runs(database, name)) {
    if (runs.last)
      document["run"] = {{"time", instant(runs.last->time)},
                         {"outcome", to_string(runs.last->outcome)},
                         {"message", runs.last->message}};
    document["isRunning"] = runs.running_since.has_value();
    document["isCdc"] = runs.place.write_mode == "cdc";
    document["verify"] = commands.verify(name, /*with_files=*/false);
  }
  return document;
}

Json concern_json(const audit::Concern& concern, const Commands& commands) {
  Json findings = Json::array();
  for (const audit::ProofFinding& each : concern.findings)
    findings.push_back({{"kind", each.kind}, {"name", each.filename}, {"hash", each.hash}, {"problem", each.problem}});
  const std::string_view kind = concern.kind.name;
  const std::string command = kind == "run_stopped" ? commands.run(concern.pipeline)
                              : kind == "findings"  ? commands.verify(concern.pipeline, /*with_files=*/true)
                                                    : "";
  return {{"kind", kind},
          {"isFault", concern.kind.is_fault},
          {"pipeline", concern.pipeline},
          {"count", concern.count},
          {"title", concern.title},
          {"advice", concern.advice},
          {"message", concern.message},
          {"findings", std::move(findings)},
          {"command", command}};
}

Json manifest_json(const manifest::Manifest& manifest) {
  Json ranges = Json::array();
  for (const manifest::OffsetRange& range : manifest::merged_offset_ranges(manifest.payload)) {
    ranges.push_back({{"topic", range.topic},
                      {"partition", std::to_string(range.partition)},
                      {"offsets", offsets_json({range.first, range.last})}});
  }
  return {{"offsets", std::move(ranges)},
          {"type", manifest.source_type},
          {"producer", json_or_null(manifest.producer)},
          {"run", json_or_null(manifest.external_run_id)},
          {"finished", instant(manifest.finished_at.value_or(""))},
          {"records", json_or_null(manifest.record_count)},
          {"range", json_or_null(manifest.source_range)},
          {"text", manifest.payload}};
}

}  // namespace

Json overview_json(audit::Database& database, const Settings& settings) {
  const audit::Browser browser(database, settings.pipeline);
  const int64_t last_event = browser.last_event();
  Json tallies = Json::array();
  for (const audit::Tally& tally : browser.tallies()) {
    tallies.push_back({{"pipeline", tally.pipeline},
                       {"standing", to_string(tally.standing)},
                       {"time", instant(tally.latest)},
                       {"files", tally.files},
                       {"rows", tally.rows},
                       {"quarantined", tally.quarantined_rows},
                       {"bytes", tally.bytes}});
  }
  const Commands commands(database, settings);
  const std::map<std::string, int64_t> duplicates = browser.duplicates();
  Json pipelines = Json::array();
  for (const std::string& name :
       settings.pipeline ? std::vector{*settings.pipeline} : audit::pipeline_names(database)) {
    pipelines.emplace_back(pipeline_json(database, name, commands))["duplicates"] =
        duplicates.contains(name) ? duplicates.at(name) : 0;
  }
  return {{"title", settings.title},
          {"time", now_micros() / 1000},
          {"lastEvent", last_event},
          {"pipelines", std::move(pipelines)},
          {"tallies", std::move(tallies)}};
}

Json attention_json(audit::Database& database, const Settings& settings) {
  const audit::Attention attention = audit::what_needs_attention(database, settings.pipeline);
  const Commands commands(database, settings);
  Json concerns = Json::array();
  for (const audit::Concern& concern : attention.concerns) concerns.push_back(concern_json(concern, commands));
  Json partitions = Json::array();
  for (const audit::PartitionCoverage& partition : attention.partitions)
    partitions.push_back(partition_json(partition));
  return {{"concerns", std::move(concerns)}, {"partitions", std::move(partitions)}};
}

Json ignored_json(audit::Database& database, const audit::PipelineFilter& pipeline, const std::string& text,
                  int64_t limit) {
  Json files = Json::array();
  for (const audit::Event& event : audit::ignored_files(database, pipeline, text, limit))
    files.push_back({{"pipeline", event.pipeline}, {"path", event.path}, {"reason", event.detail}});
  return files;
}

Json FileDocuments::summary(const audit::Listed& file) const {
  const audit::Details& details = file.details;
  const audit::Record& record = details.record;
  Json summary = {{"pipeline", record.pipeline},
                  {"hash", record.hash},
                  {"name", record.filename},
                  {"standing", to_string(file.standing)},
                  {"time", instant(details.updated_at)}};
  const auto add = [&](const char* key, const auto& value) {
    if (value) summary[key] = *value;
  };
  if (record.row_count) summary["rows"] = *record.row_count - details.erased_row_count;
  if (record.path != record.filename) summary["path"] = record.path;
  add("bytes", details.byte_count);
  add("command", commands_.for_file(file));
  // A message outlives the success that follows it, and then belongs to the history alone.
  if (record.state == audit::State::kFailed) add("error", details.error_message);
  if (file.standing == Standing::kQuarantined) {
    summary["quarantined"] = details.rows_in_quarantine();
    const Json faults = Json::parse(details.quarantine_faults, nullptr, /*allow_exceptions=*/false);
    if (faults.is_array() && details.redropped_as.empty()) summary["faults"] = faults;
  }
  if (details.manifest) {
    summary["source"] = details.manifest->source_name;
    add("owner", details.manifest->owner);
  }
  return summary;
}

Json FileDocuments::detail(const audit::Listed& file, const std::vector<audit::Event>& history) {
  const audit::Details& details = file.details;
  const audit::Record& record = details.record;
  Json events = Json::array();
  for (const audit::Event& event : history) {
    Json& added = events.emplace_back(Json{{"time", instant(event.time)},
                                           {"kind", event.kind},
                                           {"path", event.path},
                                           {"detail", event.detail},
                                           {"run", event.run_id},
                                           {"actor", event.actor}});
    if (event.manifest && (!details.manifest || *event.manifest != details.manifest->payload)) {
      added["manifest"] = *event.manifest;
    }
  }
  const audit::LoadedWith setup = setups_.of(details);
  const std::string table =
      setup.table_sql.empty() || settings_.dest_table
          ? sql::quote_name(settings_.dest_table.value_or(!setup.table.empty()      ? setup.table
                                                          : record.pipeline.empty() ? "TABLE"
                                                                                    : record.pipeline))
          : setup.table_sql;
  return {{"state", to_string(record.state)},
          {"attempts", record.attempt_count},
          {"directory", json_or_null(details.source_dir)},
          {"seen", instant(details.created_at)},
          {"sidecar", json_or_null(details.record.quarantine_path)},
          {"sql", fmt::format("SELECT *\nFROM {}\nWHERE _source_file_hash = '{}';", table,
                              join(split(record.hash, '\''), "''"))},
          {"tableIsGuessed", !settings_.dest_table && setup.table.empty()},
          {"table", setup.table},
          {"config", setup.config},
          {"program", setup.program},
          {"digest", details.row_digest},
          {"erased", details.erased_row_count},
          {"redroppedAs", details.redropped_as},
          {"redropOf", details.redrop_of},
          {"manifest", details.manifest ? manifest_json(*details.manifest) : Json()},
          {"events", std::move(events)}};
}

}  // namespace filedge::report
