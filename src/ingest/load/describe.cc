#include "ingest/load/describe.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/file.h"
#include "base/sha256.h"
#include "base/text.h"
#include "format/container/contents.h"
#include "format/manifest/inputs.h"
#include "format/manifest/offsets.h"
#include "ingest/discover/partition.h"
#include "ingest/pipeline/redrop.h"
#include "store/store.h"

namespace filedge::ingest {
namespace {

// The same for the same members, whatever their names and order.
delivery::Text text_of_all(const std::vector<format::Content>& members) {
  std::vector<std::string> hashes(members.size());
  std::ranges::transform(members, hashes.begin(), &format::Content::sha256);
  std::ranges::sort(hashes);
  return {sha256_hex(join(hashes, " "))};
}

void check_may_be_merged(const std::vector<manifest::MergedInput>& inputs, const pipeline::Pipeline& pipeline) {
  const auto with_records = std::ranges::count(inputs, false, &manifest::MergedInput::is_empty);
  if (pipeline.goes_by_age() &&
      (with_records > 1 || std::ranges::any_of(inputs, &manifest::MergedInput::is_only_its_end))) {
    throw DataError(
        {.problem = fmt::format("it was compacted, so it is not one whole {}",
                                pipeline.takes_snapshots() ? "snapshot" : "delivery"),
         .remedy = fmt::format("Under write_mode: {}, load the Files themselves", pipeline.write_mode_word())});
  }
  const auto needs_own_path = [](const pipeline::Column& column) {
    return column.is_part_of(pipeline::Supplied::From::kPath);
  };
  if (!inputs.empty() && std::ranges::any_of(pipeline.reading.columns, needs_own_path)) {
    throw DataError({.problem = "it was compacted, so its path is not that of its rows",
                     .remedy = "For a column that a pattern takes from the path, load the Files themselves"});
  }
  const auto bare = std::ranges::find(inputs, false, &manifest::MergedInput::had_manifest);
  if (pipeline.source_manifest == pipeline::ManifestPolicy::kRequired && bare != inputs.end()) {
    throw DataError(
        {.problem = fmt::format("manifest_missing: it was compacted from {}, which had none", quote(bare->name)),
         .remedy = "Have its producer write manifests, or set source_manifest: optional"});
  }
}

void check_contract(const manifest::Manifest& manifest, const pipeline::ContractTerms& contract) {
  for (const auto& [project, source] : manifest::contracts_in(manifest.payload)) {
    if (project == contract.project && source == contract.source) continue;
    throw DataError(
        {.problem = fmt::format("it was landed under the contract {} of the project {}, and the pipeline's is {} of {}",
                                quote(source), quote(project), quote(contract.source), quote(contract.project)),
         .remedy =
             "Give each source a Watched Directory of its own. If this one has only been renamed, change the name "
             "in the File's manifest"});
  }
}

void check_tombstones(const manifest::Manifest& manifest, pipeline::Envelope envelope) {
  const manifest::Tombstones tombstones = manifest::tombstones_in(manifest.payload);
  const bool is_debezium = envelope == pipeline::Envelope::kDebezium;
  const int64_t lost = is_debezium ? tombstones.unread_after_gap : tombstones.skipped;
  if (lost == 0) return;
  throw DataError(
      {.problem = fmt::format("it was landed without {}{}, so the table would keep deleted rows",
                              count_of(lost, "tombstone"), is_debezium ? " whose deletes compaction has taken" : ""),
       .remedy = fmt::format("Give the source `on_tombstone: keep`{}, and land the topic again with --replay",
                             is_debezium ? " and a key_format" : "")});
}

}  // namespace

delivery::Origin origin_of(const pipeline::Pipeline& pipeline) {
  return {.pipeline = pipeline.name,
          .config = storable(canonical_path(pipeline.file)),
          .reading = delivery::reading_digest(pipeline.reading)};
}

void describe_contents(delivery::Delivery& file, DeliveredFile& delivered, const pipeline::Pipeline& pipeline) {
  const pipeline::Reading& reading = pipeline.reading;
  const store::Fingerprint& fingerprint = delivered.fingerprint();
  const std::string& path = file.origin.path;
  const bool is_redrop = pipeline::is_redrop(pipeline, path);
  file.origin.text = {fingerprint.sha256, static_cast<int64_t>(fingerprint.stamp.size)};
  std::vector<format::Content> contents;
  try {
    if (reading.pgp) delivered.open();
    if (delivered.is_wrapped() || format::is_packed(fingerprint.first_bytes))
      contents = format::unpacked_contents(*delivered.open(), reading);
    if (!is_redrop) file.partition = partition_of(reading, path);
    if (!file.partition.folders.empty())
      file.partition.folders = folders_giving_values(reading, path, *delivered.open());
  } catch (const DataError&) {
    // A File that is still being written is not a bad one.
    delivered.confirm_unchanged();
    throw;
  }
  if (contents.size() == 1) file.origin.text = {contents[0].sha256, static_cast<int64_t>(contents[0].size)};
  if (contents.size() <= 1) return;
  file.origin.text = text_of_all(contents);
  for (const format::Content& member : contents) file.members.push_back({storable(member.name), member.sha256});
}

void describe_by_manifest(delivery::Delivery& file, const manifest::Manifest& manifest,
                          const pipeline::Pipeline& pipeline) {
  file.has_offsets = !manifest::offset_ranges(manifest.payload).empty();
  const std::vector<manifest::MergedInput> inputs = manifest::merged_inputs(manifest.payload);
  check_may_be_merged(inputs, pipeline);
  if (pipeline.contract) check_contract(manifest, *pipeline.contract);
  if (pipeline.reading.envelope() != pipeline::Envelope::kNone) check_tombstones(manifest, pipeline.reading.envelope());
  std::set<std::string> batches;
  for (const manifest::MergedInput& input : inputs) {
    file.merged.push_back({input.has_offsets || input.is_empty ? "" : input.name, input.text_sha256});
    batches.insert(input.within.begin(), input.within.end());
  }
  for (const std::string& batch : batches) file.merged.push_back({"", batch});
}

bool answer_by_reading(const delivery::Question& question, DeliveredFile& delivered) {
  if (question.about == delivery::Question::About::kDirectory) {
    return store::is_remote(question.directory) || path_exists(question.directory);
  }
  std::set<uint64_t> sizes;
  for (const delivery::Text& text : question.texts) sizes.insert(text.size);
  const auto hashes = format::hashes_of_starts(*delivered.open(), sizes);
  return std::ranges::any_of(question.texts,
                             [&](const delivery::Text& text) { return hashes.at(text.size) == text.sha256; });
}

}  // namespace filedge::ingest
