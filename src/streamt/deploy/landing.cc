#include "streamt/deploy/landing.h"

#include <fmt/format.h>

#include "base/config/variables.h"
#include "base/config/yaml_text.h"
#include "base/text.h"
#include "streamt/deploy/registered_schemas.h"
#include "streamt/project/source_schema.h"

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

std::optional<std::vector<project::Column>> fields_of(const Source& source, const project::Runtime& runtime,
                                                      bool asks_registry) {
  if (!source.schema) return std::nullopt;
  if (!source.schema->definition.empty()) return project::decoded_columns_of(*project::own_schema(source), {});
  const bool is_generated = !source.is_reference() && !source.columns.empty();
  if (is_generated || !asks_registry) return std::nullopt;

  Services services(runtime);
  const RegisteredSchema registered = fetch_schema(services.registry(), source);
  if (const project::Format format = project::format_of(registered.version.schema); format != source.format()) {
    throw Refusal(code::kSchemaCheckFailed,
                  fmt::format("{0} is {1}, not the avro that is assumed. Add 'format: {1}'.", quote(source.subject()),
                              name_of(format)),
                  source.schema->location);
  }
  return project::decoded_columns_of(registered.version.schema, registered.dependencies);
}

// Both files expand ${NAME}, and a field of a producer's schema may be named so.
std::string value_text(const std::string& text) { return config::yaml_text(config::escape_variables(text)); }

std::string contract_yaml(const Source& source, const LandingOptions& options,
                          const std::optional<std::string>& environment) {
  return fmt::format("contract: {{project: {}, source: {}{}}}", value_text(options.project_folder),
                     value_text(source.name), environment ? ", environment: " + value_text(*environment) : "");
}

std::string sources_yaml(const project::Contract& contract, const LandingOptions& options) {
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
)",
                     fmt::arg("name", value_text(contract.source.name)),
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
  if (column.epoch) yaml += "    epoch: ms\n";
  if (column.hash) yaml += "    hash: {algorithm: hmac-sha256, key: " + value_text(column.hash->reference) + "}\n";
  if (column.encrypt)
    yaml += "    encrypt: {algorithm: aes-256-gcm, key: " + value_text(column.encrypt->reference) + "}\n";
  return yaml;
}

std::string pipeline_yaml(const Source& source, const std::vector<pipeline::Column>& columns,
                          const LandingOptions& options) {
  std::string yaml =
      fmt::format(R"(# For filedge run, which refuses to store unprotected what the contract classifies as sensitive.
{}
format: ndjson
source_manifest: required
dest_table: {}

connector:
  {}

columns:
)",
                  contract_yaml(source, options, std::nullopt), value_text(options.name), connector_yaml(options));
  for (const pipeline::Column& column : columns) yaml += column_yaml(column);
  return yaml;
}

}  // namespace

Landing plan_landing(const project::Contract& contract, const project::Runtime& runtime, const LandingOptions& options,
                     project::Diagnostics& diagnostics) {
  const Source& source = contract.source;
  check_runtime(source, runtime);
  auto fields = fields_of(source, runtime, options.asks_registry);
  // A JSON Schema need not name its properties.
  if (fields && fields->empty()) fields.reset();
  Landing landing{.columns = landing_columns(source, fields, options.keys, diagnostics)};
  diagnostics.stop_on_errors();
  landing.sources_yaml = sources_yaml(contract, options);
  landing.pipeline_yaml = pipeline_yaml(source, landing.columns, options);
  return landing;
}

}  // namespace filedge::deploy
