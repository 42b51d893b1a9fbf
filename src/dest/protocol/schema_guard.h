// What a pipeline asks of its table's columns, whatever the database, and what would bring them into line.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ingest/pipeline/pipeline.h"

namespace filedge::dest {

struct TableColumn {
  std::string name;
  std::string type;            // spelled as in GuardRules::types_for
  bool needs_a_value = false;  // it is NOT NULL, and has no default
};

// The declared columns with their stored types, then the two provenance columns, which have no `source`.
std::vector<pipeline::Column> table_columns(const pipeline::Pipeline& pipeline);

// How one database spells types, and the statements that alter its table.
struct GuardRules {
  using Statements = std::vector<std::string>;

  bool ignores_case_of_names = true;
  // Whether its columns have the types that they name. SQLite's do not: its INTEGER has 64 bits.
  bool has_exact_types = true;
  std::function<std::vector<std::string>(const pipeline::ColumnType&)> types_for;
  std::function<Statements(const std::string& column, const std::string& type)> add;
  std::function<Statements(const std::string& column, const std::string& name)> rename;
  // For a column that `is_narrower`. None if the database cannot do that in place.
  std::function<Statements(const TableColumn& column, const pipeline::ColumnType& type)> widen;

  bool is_same_name(const std::string& left, const std::string& right) const;
};

struct ColumnDifference {
  std::string description;
  GuardRules::Statements statements;  // that `migrate` runs for it
  std::string advice;                 // if there are none
  bool stops_a_run = true;
};

std::vector<ColumnDifference> compare_columns(std::vector<TableColumn> live, const pipeline::Pipeline& pipeline,
                                              const GuardRules& rules);

// Lists those that stop a run, with what to do.
ConfigError schema_error(const std::vector<ColumnDifference>& differences, const pipeline::Pipeline& pipeline);

// The live column for each of `table_columns`. Throws the schema_error if they do not fit the pipeline.
std::vector<TableColumn> guard_columns(const std::vector<TableColumn>& live, const pipeline::Pipeline& pipeline,
                                       const GuardRules& rules);

}  // namespace filedge::dest
