#include "catalog.h"

#include <algorithm>

#include "base/text.h"
#include "pipelines.h"
#include "streamt/project/describe.h"

namespace filedge::streamt {
namespace {

using project::Project;
using Tables = std::vector<project::LandedTable>;

Json readers_of(const std::string& name, const Project& project, const Tables& tables) {
  Json readers = Json::array();
  for (const project::Model& model : project.models) {
    if (std::ranges::count(model.inputs, name, &project::Input::name) > 0) readers.push_back("model " + model.name);
  }
  for (const project::Exposure& exposure : project.exposures) {
    if (std::ranges::count(exposure.reads, name) > 0) readers.push_back("exposure " + exposure.name);
  }
  for (const project::LandedTable& table : tables) {
    if (table.source == name) readers.push_back("table " + table.name);
  }
  return readers;
}

Json entry_for(const char* kind, const project::Stream& stream, const Project& project, const Tables& tables) {
  Json entry = {{"kind", kind},
                {"name", stream.name},
                {"topic", stream.topic},
                {"owner", text_or_null(stream.owner)},
                {"description", text_or_null(stream.description)},
                {"tags", stream.tags},
                {"ownership", name_of(stream.ownership)},
                {"declared_at", stream.location.to_string()},
                {"read_by", readers_of(stream.name, project, tables)},
                {"columns", Json::array()}};
  for (const project::Column& column : stream.columns) entry["columns"].push_back(describe(stream, column));
  return entry;
}

Json entry_for(const project::Exposure& exposure) {
  Json entry = {{"kind", "exposure"},
                {"name", exposure.name},
                {"type", text_or_null(exposure.type)},
                {"owner", text_or_null(exposure.owner)},
                {"description", text_or_null(exposure.description)},
                {"reads", exposure.reads},
                {"consumer_group", text_or_null(exposure.consumer_group)},
                {"declared_at", exposure.location.to_string()},
                {"columns", Json::array()}};
  for (const project::Column& column : exposure.columns)
    entry["columns"].push_back({{"name", column.name}, {"type", column.type ? Json(column.type->to_sql()) : Json()}});
  return entry;
}

Json entry_for(const project::LandedTable& table) {
  Json entry = {{"kind", "table"},
                {"name", table.name},
                {"reads", {table.source}},
                {"consumer_groups", table.consumer_groups},
                {"declared_at", table.pipeline},
                {"columns", Json::array()}};
  for (const project::LandedColumn& column : table.columns)
    entry["columns"].push_back(
        {{"name", column.name}, {"type", column.type}, {"protection", text_or_null(column.protection)}});
  return entry;
}

}  // namespace

Json catalog_of(Invocation& run) {
  const Project& project = run.load_valid(project::ColumnFaults::kWarn);
  const Tables tables = find_tables(project, {}, run.diagnostics);
  Json entries = Json::array();
  for (const project::Source& source : project.sources) {
    Json& entry = entries.emplace_back(entry_for("source", source, project, tables));
    entry["format"] = name_of(source.format());
    entry["subject"] = source.schema ? Json(source.subject()) : Json();
    entry["version"] = source.schema ? json_or_null(source.schema->version) : Json();
    entry["max_lag_seconds"] = source.freshness ? json_or_null(source.freshness->max_lag_seconds) : Json();
  }
  for (const project::Model& model : project.models) {
    Json& entry = entries.emplace_back(entry_for("model", model, project, tables));
    for (const project::Input& input : model.inputs) entry["reads"].push_back(input.name);
    entry["sql"] = text_or_null(model.sql);
  }
  for (const project::DataTest& test : project.tests) {
    entries.push_back({{"kind", "test"},
                       {"name", test.name},
                       {"type", name_of(test.type)},
                       {"reads", {test.stream}},
                       {"declared_at", test.location.to_string()}});
  }
  for (const project::Exposure& exposure : project.exposures) entries.push_back(entry_for(exposure));
  for (const project::LandedTable& table : tables) entries.push_back(entry_for(table));
  return entries;
}

std::string in_words(const Json& value) {
  if (value.is_string()) return printable(trim(value.get<std::string>()));
  if (!value.is_array()) return value.is_null() ? "" : dump_json(value);
  std::vector<std::string> items;
  std::ranges::transform(value, std::back_inserter(items), in_words);
  return join(items, ", ");
}

}  // namespace filedge::streamt
