#include "dest/protocol/schema_guard.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dest/protocol/widths.h"

namespace filedge::dest {
namespace {

using pipeline::Column;

auto find_column(const std::vector<TableColumn>& live, const std::string& name, const GuardRules& rules) {
  return std::ranges::find_if(live, [&](const TableColumn& each) { return rules.is_same_name(each.name, name); });
}

std::optional<ColumnDifference> compare_types(const TableColumn& live, const Column& wanted, const GuardRules& rules) {
  const std::vector<std::string> types = rules.types_for(wanted.type);
  if (live.type == types[0] || (rules.has_exact_types && is_wider(live.type, wanted.type))) return std::nullopt;
  const bool is_usable = std::ranges::count(types, live.type) > 0;
  // Such as 32 bits, which do until a value needs more.
  if (is_usable && wanted.type.id != pipeline::TypeId::kInteger) return std::nullopt;
  ColumnDifference difference{
      .description = fmt::format("~ {} is {} in the table, but {} needs {}", quote(wanted.dest),
                                 live.type.empty() ? "untyped" : live.type, wanted.type.to_string(), types[0]),
      .stops_a_run = !is_usable};
  const std::string held = rules.has_exact_types ? live.type : live.type == "INTEGER" ? "BIGINT" : "";
  // Its values would stay in the clear.
  if (!wanted.is_protected() && is_narrower(held, wanted.type)) difference.statements = rules.widen(live, wanted.type);
  if (difference.statements.empty()) {
    difference.advice = fmt::format(
        "`filedge migrate` cannot give {} that type with every value as it is. Declare the type that it has, or load "
        "into another dest and list this column under extra_columns.",
        quote(wanted.dest));
  }
  return difference;
}

std::optional<ColumnDifference> judge_extra(const TableColumn& extra, const pipeline::Pipeline& pipeline,
                                            const GuardRules& rules) {
  const bool is_listed = std::ranges::any_of(
      pipeline.extra_columns, [&](const std::string& name) { return rules.is_same_name(name, extra.name); });
  if (extra.name == pipeline::kRowIdColumn || (is_listed && !extra.needs_a_value)) return std::nullopt;
  if (is_listed) {
    return ColumnDifference{
        .description = fmt::format("- {} ({}) is NOT NULL and has no default, so no row could be loaded",
                                   quote(extra.name), extra.type),
        .advice = fmt::format("Give {} a default, or let it be NULL.", quote(extra.name))};
  }
  return ColumnDifference{
      .description = fmt::format("- {} ({}) is in the table, but not declared", quote(extra.name), extra.type),
      .advice =
          fmt::format("To keep {} without loading it, list it under extra_columns. If the pipeline has renamed it, "
                      "use `filedge migrate --rename {}`.",
                      quote(extra.name), shell_word(extra.name + "=NEW"))};
}

}  // namespace

std::vector<Column> table_columns(const pipeline::Pipeline& pipeline) {
  std::vector<Column> columns = pipeline.reading.columns;
  for (Column& column : columns) column.type = column.stored_type();
  columns.push_back({.dest = pipeline::kHashColumn, .type = {pipeline::TypeId::kString}});
  columns.push_back({.dest = pipeline::kIngestedAtColumn, .type = {pipeline::TypeId::kTimestamp}});
  return columns;
}

bool GuardRules::is_same_name(const std::string& left, const std::string& right) const {
  return ignores_case_of_names ? ascii_lower(left) == ascii_lower(right) : left == right;
}

std::vector<ColumnDifference> compare_columns(std::vector<TableColumn> live, const pipeline::Pipeline& pipeline,
                                              const GuardRules& rules) {
  std::vector<ColumnDifference> differences;
  for (const Column& wanted : table_columns(pipeline)) {
    const auto match = find_column(live, wanted.dest, rules);
    if (match == live.end()) {
      differences.push_back(
          {fmt::format("+ {} ({}) is missing from the table", quote(wanted.dest), wanted.type.to_string()),
           rules.add(wanted.dest, rules.types_for(wanted.type)[0])});
      continue;
    }
    if (auto difference = compare_types(*match, wanted, rules)) differences.push_back(std::move(*difference));
    live.erase(match);
  }
  for (const TableColumn& extra : live) {
    if (auto difference = judge_extra(extra, pipeline, rules)) differences.push_back(std::move(*difference));
  }
  return differences;
}

ConfigError schema_error(const std::vector<ColumnDifference>& differences, const pipeline::Pipeline& pipeline) {
  std::string text =
      fmt::format("Schema error: table {} does not match {}:", quote(pipeline.dest_table), pipeline.file);
  std::string advice;
  bool can_migrate = false;
  for (const ColumnDifference& difference : differences) {
    if (!difference.stops_a_run) continue;
    text += "\n  " + difference.description;
    if (!difference.advice.empty()) advice += "\n" + difference.advice;
    can_migrate |= !difference.statements.empty();
  }
  if (can_migrate) {
    advice += fmt::format(
        "\nA run never alters a table. This shows how to add and widen columns, and with --yes does it:"
        "\n  filedge migrate --config {}",
        shell_word(pipeline.file));
  }
  return ConfigError(text + advice);
}

std::vector<TableColumn> guard_columns(const std::vector<TableColumn>& live, const pipeline::Pipeline& pipeline,
                                       const GuardRules& rules) {
  const std::vector<ColumnDifference> differences = compare_columns(live, pipeline, rules);
  if (std::ranges::any_of(differences, &ColumnDifference::stops_a_run)) throw schema_error(differences, pipeline);
  std::vector<TableColumn> shape;
  for (const Column& wanted : table_columns(pipeline)) shape.push_back(*find_column(live, wanted.dest, rules));
  return shape;
}

}  // namespace filedge::dest
