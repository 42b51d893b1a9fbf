#include "streamt/deploy/import.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/config/yaml_text.h"
#include "base/text.h"
#include "format/schema/protobuf/proto_schema.h"
#include "streamt/deploy/message_type.h"
#include "streamt/deploy/registered_schemas.h"
#include "streamt/project/source_schema.h"

namespace filedge::deploy {
namespace {

using project::Column;
using project::Format;
using project::Source;
using Kind = project::sql::Type::Kind;
namespace code = project::code;

constexpr std::string_view kInternalPrefixes[] = {"__", "_schemas", "_confluent", "_streamt-connect-"};

bool is_wanted(const std::string& topic, const ImportOptions& options) {
  const auto matches = [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), topic.c_str(), 0) == 0; };
  return std::ranges::none_of(kInternalPrefixes, [&](std::string_view prefix) { return topic.starts_with(prefix); }) &&
         (options.include.empty() || std::ranges::any_of(options.include, matches)) &&
         std::ranges::none_of(options.exclude, matches);
}

// The only other characters that a topic's name can hold.
std::string name_for(std::string topic) {
  std::ranges::replace(topic, '.', '_');
  std::ranges::replace(topic, '-', '_');
  return topic;
}

Column imported(Column field, Format format) {
  project::sql::Type& type = *field.type;
  if (format == Format::kJson && type.kind == Kind::kBigInt) type.kind = Kind::kInt;
  if (format == Format::kJson && type.is_timestamp()) type.precision = 3;
  field.required &= format == Format::kJson;
  return field;
}

void add_message_type(const RegisteredSchema& registered, Services& services, Source& source,
                      project::Diagnostics& diagnostics) {
  const schema::Schema& schema = registered.version.schema;
  if (!schema::protobuf::ProtoSchema(schema.text, registered.dependencies).has_several_messages()) return;
  try {
    source.schema->message = message_type_of(source, schema, registered.dependencies, &services);
  } catch (const project::Refusal& doubt) {
    diagnostics.warn(code::kSchemaSkipped, {}, doubt.what());
  }
}

void add_schema(Services& services, Source& source, project::Diagnostics& diagnostics) {
  source.schema = project::SourceSchema{.subject = source.subject(), .in_registry = true};
  try {
    const RegisteredSchema registered = fetch_schema(services.registry(), source);
    source.schema->version = registered.version.version;
    source.schema->format = project::format_of(registered.version.schema);
    if (source.format() == Format::kProtobuf) add_message_type(registered, services, source, diagnostics);
    for (const Column& field : registered.fields) {
      if (!field.name.empty()) source.columns.push_back(imported(field, source.format()));
    }
  } catch (const project::Refusal& refusal) {
    source.schema.reset();
    diagnostics.warn(code::kSchemaSkipped, {},
                     quote(source.topic) + " is imported without a schema: " + refusal.what());
  }
}

void add_schemas(Services& services, std::vector<Source>& sources, project::Diagnostics& diagnostics) {
  try {
    const std::vector<std::string> listed = services.registry().subjects();
    const std::set<std::string> subjects(listed.begin(), listed.end());
    for (Source& source : sources) {
      if (subjects.contains(source.subject())) add_schema(services, source, diagnostics);
    }
  } catch (const Unavailable& outage) {
    for (Source& source : sources) {
      if (source.schema && !source.schema->version) source.schema.reset();
    }
    diagnostics.warn(code::kSchemaSkipped, {},
                     std::string("some topics are imported without their schemas: ") + outage.what());
  }
}

}  // namespace

Import discover(const project::Project& project, Services& services, const ImportOptions& options,
                project::Diagnostics& diagnostics) {
  std::map<std::string, std::string> declared;  // names by topic
  for (const Source& source : project.sources) declared.emplace(source.topic, source.name);
  for (const project::Model& model : project.models) declared.emplace(model.topic, model.name);

  Import result;
  std::map<std::string, std::string> new_names;  // to their topics
  for (const auto& [topic, layout] : services.admin().topics()) {
    if (!is_wanted(topic, options)) continue;
    const bool is_declared = declared.contains(topic);
    const std::string name = is_declared ? declared[topic] : name_for(topic);
    result.topics.push_back({topic, name, is_declared});
    if (is_declared) continue;
    const project::Stream* holder = project.find_stream(name);
    if (const auto [first, is_new] = new_names.emplace(name, topic); holder != nullptr || !is_new) {
      diagnostics.error(
          code::kImportCollision, holder != nullptr ? holder->location : Location(),
          fmt::format("the topic {} would be named {}, like {}. Declare it by hand, or --exclude it.", quote(topic),
                      quote(name), holder != nullptr ? "what is declared here" : "the topic " + quote(first->second)));
    }
    result.sources.push_back({{.name = name, .topic = topic}});
  }
  if (options.with_schemas && project.environment.runtime.registry && !result.sources.empty()) {
    add_schemas(services, result.sources, diagnostics);
  }
  return result;
}

std::string to_yaml(const std::vector<Source>& sources) {
  std::string yaml = "sources:\n";
  for (const Source& source : sources) {
    yaml += fmt::format("{}  - name: {}\n    topic: {}\n    ownership:\n      mode: external\n",
                        &source == &sources.front() ? "" : "\n", config::yaml_text(source.name),
                        config::yaml_text(source.topic));
    if (source.schema) {
      yaml += fmt::format(
          "    schema:\n      registry: confluent\n      subject: {}\n      version: {}\n      format: {}\n",
          config::yaml_text(source.subject()), *source.schema->version, name_of(source.format()));
      if (!source.schema->message.empty()) yaml += "      message: " + config::yaml_text(source.schema->message) + "\n";
    }
    if (!source.columns.empty()) yaml += "    columns:\n";
    for (const Column& column : source.columns) {
      const std::string type = column.type->to_sql();
      yaml += fmt::format("      - name: {}\n        type: {}\n", config::yaml_text(column.name),
                          column.type->parts.empty() ? type : config::yaml_text(type));
      if (column.required) yaml += "        required: true\n";
      if (!column.description.empty()) yaml += "        description: " + config::yaml_text(column.description) + "\n";
    }
  }
  return yaml;
}

}  // namespace filedge::deploy
