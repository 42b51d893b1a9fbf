#include "ingest/pipeline/yaml/pipeline_yaml.h"

#include <algorithm>

#include "base/config/variables.h"
#include "base/config/yaml.h"
#include "base/text.h"
#include "ingest/pipeline/yaml/contract.h"
#include "ingest/pipeline/yaml/parse_internal.h"

namespace filedge::pipeline {
namespace {

using config::Node;

void parse_write_mode(const Node& root, Pipeline& pipeline) {
  using enum WriteMode;
  if (const Node* mode = root.find("write_mode")) {
    pipeline.write_mode = mode->as_choice<WriteMode>(
        {{"append", kAppend}, {"truncate", kTruncate}, {"upsert", kUpsert}, {"replace", kReplace}, {"cdc", kCdc}});
  }
  for (const std::string mode : {"cdc", "upsert", "replace"}) {
    const std::string block = (mode == "upsert" ? "an " : "a ") + mode + ": block";
    const bool is_chosen = mode == pipeline.write_mode_word();
    if (is_chosen && !root.find(mode)) root.at("write_mode").fail("write_mode: " + mode + " needs " + block + ".");
    if (!is_chosen && root.find(mode)) root.at(mode).fail(block + " needs write_mode: " + mode + ".");
  }
  if (pipeline.overwrites()) parse_overwriting(root.at(pipeline.write_mode_word()), pipeline);
  if (pipeline.write_mode != kCdc) return;
  parse_cdc(root.at("cdc"), pipeline.reading);
  if (pipeline.reading.trailer && !pipeline.reading.trailer->sums.empty())
    root.at("trailer").at("sums").fail("under write_mode: cdc a delete has no values to add up. Keep only count.");
}

void parse_writing(const Node& root, Pipeline& pipeline) {
  pipeline.connector = parse_connector(root.at("connector"));
  pipeline.dest_table = root.at("dest_table").as_name();
  if (ascii_lower(pipeline.dest_table).starts_with("_filedge_")) {
    root.at("dest_table").fail("names that start with _filedge_ are kept for Filedge's own tables.");
  }
  parse_write_mode(root, pipeline);
  if (const Node* names = root.find("extra_columns")) {
    for (const Node& name : names->as_list()) {
      if (pipeline.reading.position_of(name.as_name()))
        name.fail(quote(name.text) + " is declared under columns. List only columns that Filedge does not load.");
      pipeline.extra_columns.push_back(name.text);
    }
  }
  if (const Node* resend = root.find("resend")) {
    if (pipeline.reading.cdc)
      resend->fail("under write_mode: cdc a change that is sent again changes nothing. Remove resend.");
    pipeline.resend = resend->as_choice<Resend>(
        {{"refuse", Resend::kRefuse}, {"replace", Resend::kReplace}, {"append", Resend::kAppend}});
    if (pipeline.resend == Resend::kAppend && pipeline.write_mode != WriteMode::kAppend) {
      resend->fail("resend: append needs write_mode: append.");
    }
  }
  if (const Node* allow = root.find("allow_empty")) {
    if (!pipeline.takes_snapshots())
      allow->fail("allow_empty needs write_mode: truncate, or upsert with delete_missing.");
    pipeline.allow_empty = allow->as_bool();
  }
  if (const Node* node = root.find("row_id")) pipeline.row_id = node->as_bool();
  if (const Node* node = root.find("hash_index")) pipeline.hash_index = node->as_bool();
  if (const Node* node = root.find("batch_size")) pipeline.batch_size = node->as_integer(1);
}

void parse_patience(const Node& root, Pipeline& pipeline) {
  constexpr double kLongest = 1'000'000;
  const auto read = [&](const char* key, double& setting) {
    if (const Node* node = root.find(key)) setting = node->as_number(0, kLongest);
  };
  read("stale_timeout_minutes", pipeline.stale_timeout_minutes);
  read("lock_timeout_seconds", pipeline.lock_timeout_seconds);
  read("outage_timeout_seconds", pipeline.outage_timeout_seconds);
  if (const Node* node = root.find("retry_cap")) pipeline.retry_cap = node->as_integer(1);
}

std::string parse_file_pattern(const Node& node) {
  std::string_view pattern = node.as_name();
  while (pattern.starts_with("./")) pattern.remove_prefix(2);
  if (pattern.empty() || pattern.starts_with('/') || pattern.starts_with("../")) {
    node.fail("file_pattern is a glob inside the Watched Directory, such as 'orders_*.csv' or '**/*.csv'.");
  }
  return std::string(pattern);
}

Pipeline parse_root(const Node& root) {
  Pipeline pipeline = parse_without_contract(root);
  // An empty block must not switch the checks off.
  if (std::ranges::count(root.children, "contract", &Node::key) > 0) hold_to_contract(root.at("contract"), pipeline);
  return pipeline;
}

}  // namespace

Pipeline parse_without_contract(const Node& root) {
  std::vector<std::string> keys = {"name",
                                   "format",
                                   "dest_table",
                                   "write_mode",
                                   "connector",
                                   "columns",
                                   "cdc",
                                   "upsert",
                                   "replace",
                                   "extra_columns",
                                   "resend",
                                   "allow_empty",
                                   "row_id",
                                   "hash_index",
                                   "batch_size",
                                   "retry_cap",
                                   "stale_timeout_minutes",
                                   "lock_timeout_seconds",
                                   "outage_timeout_seconds",
                                   "source_manifest",
                                   "file_pattern",
                                   "encoding",
                                   "timezone",
                                   "null_values",
                                   "trim",
                                   "decimal_separator",
                                   "trailer",
                                   "quarantine",
                                   "contract",
                                   "pgp",
                                   "checks",
                                   "expect",
                                   "notify",
                                   "archive"};
  for (const format::Format* format : format::all_formats()) {
    if (format->parse_options) keys.emplace_back(format->name);
  }
  root.allow_keys(keys);

  Pipeline pipeline{.file = root.location.file, .text = kept_text(root), .reading = parse_reading(root)};
  parse_writing(root, pipeline);
  parse_patience(root, pipeline);
  parse_feed(root, pipeline);
  if (const Node* block = root.find("quarantine")) pipeline.quarantine = parse_quarantine(*block, pipeline);
  const Node* name = root.find("name");
  pipeline.name = name ? name->as_name() : pipeline.dest_table;
  if (const Node* pattern = root.find("file_pattern")) pipeline.file_pattern = parse_file_pattern(*pattern);
  if (const Node* policy = root.find("source_manifest")) {
    pipeline.source_manifest = policy->as_choice<ManifestPolicy>({{"disabled", ManifestPolicy::kDisabled},
                                                                  {"optional", ManifestPolicy::kOptional},
                                                                  {"required", ManifestPolicy::kRequired}});
  }
  return pipeline;
}

Pipeline load_pipeline(const std::string& path) { return parse_root(config::load_with_variables(path)); }

Pipeline parse_pipeline(std::string_view yaml, const std::string& file_name) {
  return parse_root(config::with_variables(config::parse_yaml(yaml, file_name)));
}

}  // namespace filedge::pipeline
