#include "pipelines.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/config/variables.h"
#include "base/config/yaml.h"
#include "base/file.h"
#include "base/text.h"
#include "ingest/pipeline/sources.h"
#include "ingest/pipeline/yaml/contract.h"
#include "streamt/project/contract.h"

namespace filedge::streamt {
namespace {

project::LandedTable table_of(const pipeline::Pipeline& pipeline, const std::string& source) {
  project::LandedTable table{.name = pipeline.dest_table, .source = source, .pipeline = pipeline.file};
  for (const pipeline::Column& column : pipeline.reading.columns) {
    const char* protection = column.hash ? "hashed" : column.encrypt ? "encrypted" : "";
    if (column.comes_from(pipeline::Supplied::From::kEnvelope)) continue;
    std::vector<std::string> paths;
    for (const std::string& name : column.supplied ? std::vector<std::string>() : names_of(column)) {
      if (!name.starts_with("_kafka")) paths.push_back(paths_in_line(pipeline.reading.envelope(), name)[0]);
    }
    table.columns.push_back({column.dest, column.stored_type().to_string(), paths.empty() ? column.source : paths[0],
                             protection, paths, column.epoch || column.date_format || column.base64_scale});
  }
  return table;
}

// Throws ConfigError.
std::vector<std::string> consumer_groups_beside(const std::string& pipeline_file, const std::string& source) {
  const std::string path = join_path(parent_folder(pipeline_file), "sources.yaml");
  if (!path_exists(path)) return {};
  const config::Node root = config::load_yaml(path);
  std::vector<std::string> groups;
  for (const config::Node& entry : root.at("sources").as_list()) {
    const config::Node* contract = entry.find("contract");
    if (contract && contract->at("source").text == source)
      groups.push_back(config::with_variables(entry.at("consumer_group")).as_name());
  }
  return groups;
}

// Throws ConfigError.
std::optional<project::LandedTable> read_table(const project::Project& project, const std::string& path) {
  const config::Node root = config::load_with_variables(path);
  const config::Node* block = root.find("contract");
  if (block == nullptr) return std::nullopt;
  const project::ContractReference reference = project::parse_contract_reference(*block);
  if (canonical_path(join_path(reference.folder, ".")) != canonical_path(join_path(project.folder, ".")))
    return std::nullopt;
  if (project.find_source(reference.source) == nullptr)
    block->fail("there is no source " + quote(reference.source) + ".");
  return table_of(pipeline::parse_without_contract(root), reference.source);
}

}  // namespace

std::vector<std::string> pipeline_files_in(const std::string& project_folder) {
  std::vector<std::string> paths;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(join_path(project_folder, kPipelinesFolder), absent)) {
    const std::string path = join_path(entry.path().string(), kPipelineFile);
    if (entry.is_directory(absent) && path_exists(path)) paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<project::LandedTable> find_tables(const project::Project& project,
                                              const std::vector<std::string>& more_paths,
                                              project::Diagnostics& diagnostics) {
  std::vector<std::string> paths = pipeline_files_in(project.folder);
  paths.insert(paths.end(), more_paths.begin(), more_paths.end());
  std::vector<project::LandedTable> tables;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    if (!seen.insert(canonical_path(path)).second) continue;
    try {
      if (auto table = read_table(project, path)) {
        tables.push_back(std::move(*table));
        tables.back().consumer_groups = consumer_groups_beside(path, tables.back().source);
      } else if (std::ranges::count(more_paths, path) > 0) {
        throw ConfigError({path}, "its contract is not a source of this project.");
      }
    } catch (const ConfigError& fault) {
      diagnostics.warn(project::code::kPipelineSkipped, {}, std::string("a table is left out: ") + fault.what());
    }
  }
  return tables;
}

}  // namespace filedge::streamt
