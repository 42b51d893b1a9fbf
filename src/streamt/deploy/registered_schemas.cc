#include "streamt/deploy/registered_schemas.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "streamt/project/nested_columns.h"
#include "streamt/project/source_schema.h"

namespace filedge::deploy {
namespace {

using project::Column;
using project::Format;
using project::Refusal;
using project::Source;
namespace code = project::code;

void warn_of_differences(const Source& source, const RegisteredSchema& registered, project::Diagnostics& diagnostics) {
  const Format format = project::format_of(registered.version.schema);
  const std::string version = fmt::format("version {} of {}", registered.version.version, quote(source.subject()));
  if (format != source.format()) {
    diagnostics.warn(
        code::kTypeMismatch, source.schema->location,
        fmt::format("{0} is {1}, not the avro that is assumed. Add 'format: {1}'.", version, name_of(format)));
  }
  if (format == Format::kProtobuf) return;
  std::vector<std::string> names(registered.fields.size());
  std::ranges::transform(registered.fields, names.begin(), &Column::name);
  const auto paths = project::types_by_path(registered.fields);
  for (const Column& column : source.columns) {
    const auto field = std::ranges::find(registered.fields, column.name, &Column::name);
    if (column.proctime || (field == registered.fields.end() && paths.contains(column.name))) continue;
    if (field == registered.fields.end()) {
      diagnostics.warn(
          code::kColumnMissing, column.location,
          fmt::format("{} has no field {}.{}", version, quote(column.name), did_you_mean(column.name, names)));
    } else if (format == Format::kAvro && column.type && !project::can_read_avro_as(*column.type, *field->type)) {
      diagnostics.warn(code::kTypeMismatch, column.location,
                       fmt::format("{} is declared {}, but is {} in {}.", quote(column.name), column.type->to_sql(),
                                   field->type->to_sql(), version));
    }
  }
}

}  // namespace

RegisteredSchema fetch_schema(schema::Registry& registry, const Source& source) {
  const project::SourceSchema& declared = *source.schema;
  const auto refusal = [&](const std::string& problem) {
    return Refusal(code::kSchemaCheckFailed, "the subject " + quote(declared.subject) + " " + problem + ".",
                   declared.location);
  };
  auto version = registry.version_of(declared.subject,
                                     declared.version ? std::optional<int32_t>(*declared.version) : std::nullopt);
  if (!version) {
    const auto latest = declared.version ? registry.version_of(declared.subject) : std::nullopt;
    throw refusal(latest ? fmt::format("has no version {}; its latest is {}", *declared.version, latest->version)
                         : "is not in the registry");
  }
  const Format format = project::format_of(version->schema);
  if (declared.format.value_or(format) != format) {
    throw refusal("is " + name_of(format) + " in the registry, not " + name_of(*declared.format));
  }
  RegisteredSchema registered{std::move(*version)};
  try {
    registered.dependencies = registry.dependencies_of(registered.version.schema);
    if (format != Format::kProtobuf)
      registered.fields = project::columns_of(registered.version.schema, registered.dependencies);
  } catch (const schema::BadSchema& fault) {
    throw refusal(std::string("cannot be used: ") + fault.what());
  }
  return registered;
}

size_t check_schemas(const project::Project& project, Services& services, project::Diagnostics& diagnostics) {
  size_t passed = 0;
  for (const Source& source : project.sources) {
    // A managed subject need not exist before the first apply.
    if (!source.schema || (source.ownership == project::Ownership::kManaged && !source.is_reference())) continue;
    schema::Registry& registry = services.registry();
    try {
      warn_of_differences(source, fetch_schema(registry, source), diagnostics);
      ++passed;
    } catch (const Refusal& refusal) {
      refusal.add_to(diagnostics);
    }
  }
  return passed;
}

void complete_from(const RegisteredSchema& registered, Source& source) {
  source.schema->format = project::format_of(registered.version.schema);
  project::complete_columns(source, registered.fields);
}

void complete_job_inputs(project::Project& project, Services& services, project::Diagnostics& diagnostics) {
  const project::Runtime& runtime = project.environment.runtime;
  if (runtime.flink_clusters.empty() || !runtime.registry) return;
  std::unordered_set<std::string> read;
  for (const project::Model& model : project.models) {
    if (!model.is_deployed() || model.ownership == project::Ownership::kExternal) continue;
    for (const project::Input& input : model.inputs) read.insert(input.name);
  }
  for (Source& source : project.sources) {
    if (!source.is_reference() || !read.contains(source.name)) continue;
    try {
      const RegisteredSchema registered = fetch_schema(services.registry(), source);
      warn_of_differences(source, registered, diagnostics);
      complete_from(registered, source);
    } catch (const Refusal& refusal) {
      refusal.add_to(diagnostics);
    }
  }
}

}  // namespace filedge::deploy
