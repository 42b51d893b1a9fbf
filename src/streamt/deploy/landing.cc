#include "streamt/deploy/landing.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/config/variables.h"
#include "base/config/yaml_text.h"
#include "base/text.h"

namespace filedge::deploy {
namespace {

using project::Refusal;
using project::Source;
namespace code = project::code;

void check_runtime(const Source& source, const project::Runtime& runtime) {
  if (!runtime.kafka) throw Refusal(code::kMissingConfig, "landing needs Kafka. Set runtime.kafka.bootstrap_servers.");
  if (project::is_framed(source) && !runtime.registry) {
    throw Refusal(code::kMissingConfig, "the messages of " + quote(source.name) +
                                            " need a schema registry. Set runtime.schema_registry.url.");
  }
}

// Both files expand ${NAME}, and a field of a producer's schema may be named so.
std::string value_text(const std::string& text) { return config::yaml_text(config::escape_variables(text)); }

std::string contract_yaml(const Source& source, const LandingOptions& options,
                          const std::optional<std::string>& environment) {
  return fmt::format("contract: {{project: {}, source: {}{}}}", value_text(options.project_folder),
                     value_text(source.name), environment ? ", environment: " + value_text(*environment) : "");
}

std::string sources_yaml(const project::Contract& contract, const TopicShape& shape, const LandingOptions& options) {
  std::string more;
  if (shape.envelope != pipeline::Envelope::kNone) more += "    on_tombstone: keep\n";
  if (!shape.key_format.empty()) more += "    key_format: " + shape.key_format + "\n";
  if (!shape.message.empty()) more += "    message: " + value_text(shape.message) + "\n";
  return fmt::format(R"(# For filedge-materialize. The brokers, topic, format and registry are those of the contract.
version: 1
sources:
  - name: {name}
    type: kafka
    {contract}
    consumer_group: {group}
    watched_directory: {watched}
    staging_dir: {staging}
    state_dir: {state}
    trigger: drain
{more})",
                     fmt::arg("more", more), fmt::arg("name", value_text(contract.source.name)),
                     fmt::arg("contract", contract_yaml(contract.source, options, options.environment)),
                     fmt::arg("group", value_text("filedge." + contract.project_name + "." + options.name)),
                     fmt::arg("watched", value_text(options.watched_directory())),
                     fmt::arg("staging", value_text(options.data_folder() + "/staging")),
                     fmt::arg("state", value_text(options.data_folder() + "/state")));
}

std::string connector_yaml(const LandingOptions& options) {
  const std::string stem = options.data_folder() + "/" + options.name;
  if (options.connector == "postgres") return "type: postgres\n  url: env:DATABASE_URL";
  if (options.connector == "duckdb")
    return "type: duckdb\n  path: " + value_text(options.data_folder() + "/tables.duckdb");
  return "type: sqlite\n  url: sqlite:///" + stem + ".db";
}

std::string column_yaml(const pipeline::Column& column) {
  std::string yaml = fmt::format("  - source: {}\n    dest: {}\n    type: {}\n", value_text(column.source),
                                 value_text(column.dest), value_text(column.type.to_string()));
  if (!column.required) yaml += "    required: false\n";
  if (column.epoch) yaml += column.epoch == pipeline::EpochUnit::kMicroseconds ? "    epoch: us\n" : "    epoch: ms\n";
  if (column.base64_scale) yaml += fmt::format("    base64_scale: {}\n", *column.base64_scale);
  if (column.hash) yaml += "    hash: {algorithm: hmac-sha256, key: " + value_text(column.hash->reference) + "}\n";
  if (column.encrypt)
    yaml += "    encrypt: {algorithm: aes-256-gcm, key: " + value_text(column.encrypt->reference) + "}\n";
  return yaml;
}

std::string write_mode_yaml(const TopicShape& shape) {
  if (shape.envelope == pipeline::Envelope::kNone) return "";
  std::vector<std::string> keys = shape.keys;
  std::ranges::transform(keys, keys.begin(), value_text);
  return fmt::format("write_mode: cdc\ncdc: {{envelope: {}, keys: [{}]}}\n",
                     shape.envelope == pipeline::Envelope::kKafka ? "kafka" : "debezium", join(keys, ", "));
}

std::string pipeline_yaml(const Source& source, const TopicShape& shape, const std::vector<pipeline::Column>& columns,
                          const LandingOptions& options) {
  std::string yaml =
      fmt::format(R"(# For filedge run, which refuses to store unprotected what the contract classifies as sensitive.
{}
format: ndjson
source_manifest: required
dest_table: {}
{}
connector:
  {}

columns:
)",
                  contract_yaml(source, options, std::nullopt), value_text(options.name), write_mode_yaml(shape),
                  connector_yaml(options));
  for (const pipeline::Column& column : columns) yaml += column_yaml(column);
  return yaml;
}

}  // namespace

Landing plan_landing(const project::Contract& contract, const project::Runtime& runtime, const LandingOptions& options,
                     project::Diagnostics& diagnostics) {
  const Source& source = contract.source;
  check_runtime(source, runtime);
  Services services(runtime);
  const TopicShape shape = find_shape(source, services, options.shape, diagnostics);
  if (shape.are_guessed) {
    diagnostics.warn(
        code::kNoColumns, source.location,
        "these changes have no schema, so a decimal looks like text, and a date or time like an integer. Give "
        "such columns their types in the source, or in the pipeline.");
  }
  Landing landing{shape.envelope, landing_columns(source, shape, options.keys, diagnostics)};
  diagnostics.stop_on_errors();
  landing.sources_yaml = sources_yaml(contract, shape, options);
  landing.pipeline_yaml = pipeline_yaml(source, shape, landing.columns, options);
  return landing;
}

}  // namespace filedge::deploy
