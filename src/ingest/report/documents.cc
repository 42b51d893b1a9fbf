#include "ingest/report/documents.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/time.h"
#include "format/manifest/merged_offsets.h"
#include "ingest/audit/coverage.h"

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
  const auto add_gaps = [&](const char* kind, bool waiting) {
    int64_t count = 0;
    for (const audit::Gap& gap : partition.gaps) {
      if (gap.is_waiting() != waiting) continue;
      ++count;
      add(kind, gap.offsets, gap.holder ? Json::array({holder_json(*gap.holder)}) : Json::array());
    }
    return count;
  };
  const int64_t gaps = add_gaps("gap", false);
  for (const audit::Overlap& overlap : partition.overlaps) {
    add("overlap", overlap.offsets, Json::array({holder_json(overlap.earlier), holder_json(overlap.later)}));
  }
  const int64_t waiting = add_gaps("waiting", true);
  return {{"pipeline", partition.pipeline},
          {"topic", partition.topic},
          {"topicId", partition.topic_id},
          {"partition", std::to_string(partition.partition)},
          {"extent", offsets_json(partition.extent)},
          {"deadLetters", partition.dead_letters},
          {"counts", {{"gap", gaps}, {"overlap", partition.overlaps.size()}, {"waiting", waiting}}},
          {"faults", std::move(faults)}};
}

std::optional<std::string> remedy(const audit::Listed& file, const Settings& settings) {
  const audit::Record& record = file.details.record;
  if (file.standing == Standing::kQuarantined && file.details.record.quarantine_path) {
    return "filedge redrop-quarantine --sidecar " + shell_word(*file.details.record.quarantine_path) +
           (settings.is_registered ? settings.command_flags : " --config pipeline.yaml");
  }
  if (file.standing != Standing::kFailed && file.standing != Standing::kUndone) return std::nullopt;
  const bool names_its_own = !settings.pipeline && !record.pipeline.empty();
  const std::string hash = shell_word(record.hash.substr(0, 12));
  return (record.is_gone() ? "filedge dismiss " + hash + " --reason 'no longer needed'" : "filedge requeue " + hash) +
         (names_its_own ? " --pipeline-name " + shell_word(record.pipeline) : "") + settings.command_flags;
}

std::string lineage_sql(const audit::Record& record, const std::string& table) {
  return fmt::format("SELECT *\nFROM {}\nWHERE _source_file_hash = '{}';", sql::quote_name(table),
                     join(split(record.hash, '\''), "''"));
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

Json overview_json(const audit::Browser& browser, const Settings& settings) {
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
  return {{"title", settings.title}, {"time", now_micros() / 1000}, {"tallies", std::move(tallies)}};
}

Json coverage_json(audit::Database& database, const Settings& settings) {
  Json partitions = Json::array();
  for (const audit::PartitionCoverage& partition : audit::coverage(database, settings.pipeline)) {
    partitions.push_back(partition_json(partition));
  }
  return partitions;
}

Json summary_json(const audit::Listed& file, const Settings& settings) {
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
  add("rows", record.row_count);
  add("bytes", details.byte_count);
  add("command", remedy(file, settings));
  // A message outlives the success that follows it, and then belongs to the history alone.
  if (record.state == audit::State::kFailed) add("error", details.error_message);
  if (file.standing == Standing::kQuarantined) add("quarantined", details.quarantined_row_count);
  if (details.manifest) {
    summary["source"] = details.manifest->source_name;
    add("owner", details.manifest->owner);
  }
  return summary;
}

Json detail_json(const audit::Listed& file, const std::vector<audit::Event>& history, const Settings& settings) {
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
  return {
      {"state", to_string(record.state)},
      {"attempts", record.attempt_count},
      {"directory", json_or_null(details.source_dir)},
      {"seen", instant(details.created_at)},
      {"sidecar", json_or_null(details.record.quarantine_path)},
      {"sql", lineage_sql(record, settings.dest_table.value_or(record.pipeline.empty() ? "TABLE" : record.pipeline))},
      {"tableIsGuessed", !settings.dest_table},
      {"manifest", details.manifest ? manifest_json(*details.manifest) : Json()},
      {"events", std::move(events)}};
}

}  // namespace filedge::report
