#include "streamt/project/contract.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "streamt/project/nested_columns.h"
#include "streamt/project/parse/parse.h"

namespace filedge::project {
namespace {

using Way = Disclosure::Way;

std::string shown_folder(const ContractReference& reference) {
  return "'" + printable(canonical_path(join_path(reference.folder, "."))) + "'";
}

void stop_at_first(const Diagnostics& diagnostics, const ContractReference& reference) {
  if (diagnostics.errors.empty()) return;
  throw ConfigError(reference.location, "the contract cannot be read: " + diagnostics.errors.front().to_string());
}

Node load_root(const ContractReference& reference) {
  const std::optional<std::string> path = find_root_file(reference.folder);
  if (!path) {
    throw ConfigError(reference.location, "there is no stream_project.yml in " + shown_folder(reference) +
                                              ". 'project' names that folder, from the folder of this file.");
  }
  Diagnostics diagnostics;
  std::optional<Node> root = try_load_yaml(*path, diagnostics);
  stop_at_first(diagnostics, reference);
  if (!root) throw ConfigError({*path}, "the file is empty.");
  return std::move(*root);
}

// Every declaration of a source that has a name. The faults of files that cannot be read go to `reader`.
std::vector<Node> declarations_in(const Node& root, const std::string& folder, Reader& reader) {
  std::vector<Node> declarations;
  const Read collect = [&](const Node& file) {
    const Node* list = file.find("sources");
    if (list == nullptr) return;
    reader.each([&](const Node& entry) {
      entry.at("name").as_name();
      declarations.push_back(entry);
    })(*list);
  };
  reader.read(root, collect);
  for (const std::string& path : yaml_files_in(join_path(folder, "sources"))) {
    if (const auto file = try_load_yaml(path, reader.diagnostics())) reader.read(*file, collect);
  }
  return declarations;
}

Node find_declaration(const Node& root, const ContractReference& reference) {
  Diagnostics diagnostics;
  Reader reader(diagnostics);
  std::optional<Node> found;
  std::vector<std::string> names;
  for (Node& entry : declarations_in(root, reference.folder, reader)) {
    names.push_back(entry.at("name").text);
    if (names.back() != reference.source) continue;
    if (found) entry.fail(quote(reference.source) + " is also declared at " + found->location.to_string() + ".");
    found = std::move(entry);
  }
  if (found) return std::move(*found);
  stop_at_first(diagnostics, reference);
  throw ConfigError(reference.location, fmt::format("the project in {} has no source {}.{}", shown_folder(reference),
                                                    quote(reference.source), did_you_mean(reference.source, names)));
}

// People also write paths as JSONPath does: $.items[*].email.
std::string comparable(std::string_view path) { return ascii_lower(path.substr(path.starts_with("$.") ? 2 : 0)); }

// A contract that has the letter case of a name wrong still protects it, unless it also lists the other spelling.
std::optional<Way> overlap(const Source& source, const Column& column, std::string_view path) {
  const bool differs_in_case = column.name != path && ascii_lower(column.name) == ascii_lower(path);
  if (differs_in_case && source.find_column(path) != nullptr) return std::nullopt;
  const std::string name = comparable(column.name);
  const std::string wanted = comparable(path);
  if (name == wanted || lies_inside(wanted, name)) return Way::kSame;
  return lies_inside(name, wanted) ? std::optional(Way::kInside) : std::nullopt;
}

std::optional<Way> way_to(const Source& source, const Column& column, std::string_view path) {
  if (const auto way = overlap(source, column, path)) return way;
  if (path == "_unknown_fields") return Way::kMaybe;
  const std::string name = comparable(path);
  if (name != "_kafka" && !lies_inside(name, "_kafka")) return std::nullopt;
  constexpr std::string_view kHarmless[] = {"topic", "partition", "offset", "timestamp",
                                            "era",   "tombstone", "type",   "schema_id"};
  const std::string member = name.substr(std::min(name.size(), std::string_view("_kafka.").size()));
  if (std::ranges::count(kHarmless, member) > 0) return std::nullopt;
  if (source.key.empty() || !member.starts_with("key")) return Way::kMaybe;
  const auto is_column = [&](const std::string& part) { return overlap(source, column, part).has_value(); };
  return std::ranges::any_of(source.key, is_column) ? std::optional(Way::kKey) : std::nullopt;
}

}  // namespace

ContractReference parse_contract_reference(const Node& block) {
  block.allow_keys({"project", "source", "environment"});
  // From the file's real place, so that a link to it does not change the project.
  const std::filesystem::path here = parent_folder(canonical_path(block.location.file));
  std::string folder = std::filesystem::proximate(canonical_path(here / block.at("project").as_name()));
  if (folder == ".") folder.clear();
  ContractReference reference{.folder = folder, .source = block.at("source").as_name(), .location = block.location};
  if (const Node* name = block.find("environment")) reference.environment = name->as_name();
  return reference;
}

Contract load_contract(const ContractReference& reference) {
  const Node root = load_root(reference);
  Diagnostics diagnostics;
  Reader reader(diagnostics);
  Contract contract{.project_name = root.at("project").at("name").as_name(),
                    .source = parse_source(reader, find_declaration(root, reference))};
  stop_at_first(diagnostics, reference);
  spread_classifications(contract.source.columns, std::vector(contract.source.columns));
  return contract;
}

Runtime load_contract_runtime(const ContractReference& reference, bool needs_variables) {
  const std::vector<std::string> names = environment_names(reference.folder);
  const auto chosen = reference.environment ? reference.environment : environment_variable("STREAMT_ENV");
  if (!names.empty() && (!chosen || std::ranges::count(names, *chosen) == 0)) {
    throw ConfigError(reference.location,
                      "set 'environment' in this block, or STREAMT_ENV, to one of: " + join(names, ", ") + ".");
  }
  const Node root = load_root(reference);
  Diagnostics diagnostics;
  Reader reader(diagnostics);
  Runtime runtime;
  try {
    const LoadOptions options{.folder = reference.folder, .environment = reference.environment, .reads_flink = false};
    runtime = load_environment(reader, options, root.find("runtime")).runtime;
  } catch (const Refusal& refusal) {
    refusal.add_to(diagnostics);
  }
  if (!needs_variables) {
    std::erase_if(diagnostics.errors, [](const Diagnostic& error) { return error.code == code::kVariable; });
  }
  stop_at_first(diagnostics, reference);
  return runtime;
}

bool is_framed(const Source& source) {
  return source.format() != Format::kJson || (source.schema && source.schema->in_registry);
}

std::optional<Disclosure> disclosure_of(const Source& source, std::string_view path) {
  std::optional<Disclosure> worst;
  for (const Column& column : source.columns) {
    const std::optional<Way> way = column.is_sensitive() ? way_to(source, column, path) : std::nullopt;
    if (way && (!worst || column.classification > worst->column->classification)) worst = {&column, *way};
  }
  return worst;
}

}  // namespace filedge::project
