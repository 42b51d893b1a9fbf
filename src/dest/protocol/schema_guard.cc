#include "dest/protocol/schema_guard.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/sha256.h"
#include "base/text.h"

namespace filedge::dest {

using pipeline::Column;

std::vector<Column> table_columns(const pipeline::Pipeline& pipeline) {
  std::vector<Column> columns = pipeline.reading.columns;
  for (Column& column : columns) column.type = column.stored_type();
  columns.push_back({.dest = pipeline::kHashColumn, .type = {pipeline::TypeId::kString}});
  columns.push_back({.dest = pipeline::kIngestedAtColumn, .type = {pipeline::TypeId::kTimestamp}});
  return columns;
}

std::vector<TableColumn> guard_columns(std::vector<TableColumn> live, const pipeline::Pipeline& pipeline,
                                       const GuardRules& rules) {
  const auto fold = [&](const std::string& name) { return rules.ignores_case_of_names ? ascii_lower(name) : name; };
  std::vector<std::string> differences;
  std::vector<std::string> statements;
  const auto differ = [&](std::string difference, const std::vector<std::string>& mending) {
    differences.push_back(std::move(difference));
    statements.insert(statements.end(), mending.begin(), mending.end());
  };

  std::vector<TableColumn> shape;
  for (const Column& wanted : table_columns(pipeline)) {
    const std::vector<std::string> types = rules.types_for(wanted.type);
    const auto match = std::ranges::find(live, fold(wanted.dest), [&](const auto& c) { return fold(c.name); });
    if (match == live.end()) {
      differ(fmt::format("+ {} ({}) is missing from the table", quote(wanted.dest), wanted.type.to_string()),
             rules.add(wanted.dest, types[0]));
      continue;
    }
    if (std::ranges::find(types, match->type) == types.end()) {
      differ(fmt::format("~ {} is {} in the table, but {} needs {}", quote(wanted.dest),
                         match->type.empty() ? "untyped" : match->type, wanted.type.to_string(), types[0]),
             rules.retype(match->name, types[0]));
    }
    shape.push_back(*match);
    live.erase(match);
  }
  for (const TableColumn& extra : live) {
    if (extra.name == pipeline::kRowIdColumn) continue;
    differ(fmt::format("- {} ({}) is in the table, but not declared", quote(extra.name), extra.type),
           rules.drop(extra.name));
  }

  if (differences.empty()) return shape;
  throw ConfigError(fmt::format(
      "Schema error: table {} does not match {}:\n  {}\n"
      "Filedge never alters a table. Change the pipeline, or the table (dropping a column discards its values):\n  {}",
      quote(pipeline.dest_table), pipeline.file, join(differences, "\n  "), join(statements, "\n  ")));
}

std::string derived_name(const std::string& table_key, std::string_view purpose) {
  std::string readable = ascii_lower(table_key.substr(0, 32));
  std::ranges::replace_if(readable, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '_');
  return fmt::format("_filedge_{}_{}{}", purpose, readable,
                     readable == table_key ? "" : "_" + sha256_hex(table_key).substr(0, 8));
}

std::string cdc_signature(const pipeline::Pipeline& pipeline) {
  if (!pipeline.reading.cdc) return "";
  const auto describe = [&](const std::vector<size_t>& positions) {
    std::vector<std::string> parts;
    for (const size_t position : positions) {
      const Column& column = pipeline.reading.columns[position];
      parts.push_back(column.dest + " " + column.stored_type().to_string());
    }
    return join(parts, ", ");
  };
  return fmt::format("keys ({}) and sequence ({})", describe(pipeline.reading.cdc->keys),
                     describe(pipeline.reading.cdc->sequence));
}

void guard_cdc_signature(const pipeline::Pipeline& pipeline, const std::string& signature,
                         const std::string& tombstones) {
  const std::string wanted = cdc_signature(pipeline);
  if (signature == wanted) return;
  throw ConfigError(fmt::format(
      "Schema error: table {} was written by CDC with {}, but {} has {}.\n"
      "Change the pipeline back, or forget which keys were deleted (an old File could then bring one back):\n"
      "  DROP TABLE {};",
      quote(pipeline.dest_table), signature, pipeline.file, wanted.empty() ? "another write_mode" : wanted,
      tombstones));
}

ConfigError repeated_keys_error(const pipeline::Pipeline& pipeline, int64_t count) {
  std::vector<std::string> keys;
  for (const size_t key : pipeline.reading.cdc->keys) keys.push_back(quote(pipeline.reading.columns[key].dest));
  return ConfigError(fmt::format("Schema error: CDC needs one row per key, but table {} has more for {} of ({}).",
                                 quote(pipeline.dest_table), count_of(count, "value"), join(keys, ", ")));
}

DataError tie_error(const pipeline::Pipeline& pipeline, const sql::Row& tie) {
  std::vector<std::string> key;
  for (const size_t position : pipeline.reading.cdc->keys) {
    key.push_back(pipeline.reading.columns[position].source + " = " + quote(tie[2 + key.size()].text()));
  }
  return DataError(
      {.problem = fmt::format("this row and row {} are different changes to the key {} with the same sequence",
                              tie[1].integer(), join(key, ", ")),
       .remedy = "Add a column that orders them to sequence_by, or set `ties: last` in the cdc: block",
       .row = tie[0].integer()});
}

}  // namespace filedge::dest
