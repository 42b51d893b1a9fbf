#include <algorithm>

#include "base/text.h"
#include "ingest/pipeline/yaml/parse_internal.h"

namespace filedge::pipeline {
namespace {

using config::Node;

std::vector<size_t> declared_columns(const Node& names, const std::vector<Column>& columns) {
  std::vector<std::string> sources;
  sources.reserve(columns.size());
  for (const Column& column : columns) sources.push_back(column.source);

  std::vector<size_t> positions;
  for (const Node* name : names.as_one_or_more()) {
    const size_t position = std::ranges::find(sources, name->as_name()) - sources.begin();
    if (position == sources.size()) {
      name->fail(quote(name->text) + " is not the source of a declared column." + did_you_mean(name->text, sources));
    }
    if (columns[position].type.id == TypeId::kJson) name->fail("a json column cannot be a CDC key or sequence.");
    if (columns[position].encrypt) {
      name->fail(
          "an encrypted column cannot be a CDC key or sequence: equal values differ once encrypted. "
          "For a key, first declare a column that has only hash: on the same source.");
    }
    if (std::ranges::count(positions, position) > 0) name->fail(quote(name->text) + " is listed twice.");
    positions.push_back(position);
  }
  return positions;
}

}  // namespace

void parse_cdc(const Node& block, Reading& reading) {
  block.allow_keys({"keys", "operation_column", "sequence_by", "operations", "ties"});
  const std::vector<Column>& columns = reading.columns;
  reading.keys = declared_columns(block.at("keys"), columns);
  reading.sequence = declared_columns(block.at("sequence_by"), columns);
  Cdc& cdc = reading.cdc.emplace(Cdc{.operation_column = block.at("operation_column").as_name()});

  if (std::ranges::find_first_of(reading.sequence, reading.keys) != reading.sequence.end()) {
    block.at("sequence_by").fail("a key cannot order its own changes. Name a column such as a version or a time.");
  }

  if (std::ranges::any_of(reading.sequence, [&](size_t position) { return columns[position].is_protected(); })) {
    block.at("sequence_by").fail("a hashed column cannot order changes: a hash does not keep the order of values.");
  }

  const Node& operations = block.at("operations");
  operations.allow_keys({"insert", "update", "delete"});
  const auto values_of = [&](const char* operation) {
    const Node& list = operations.at(operation);
    if (list.kind == Node::Kind::kScalar) return std::vector{list.as_name()};
    std::vector<std::string> values;
    for (const Node& value : list.as_list()) values.push_back(value.as_name());
    return values;
  };
  cdc.insert_values = values_of("insert");
  cdc.update_values = values_of("update");
  cdc.delete_values = values_of("delete");
  for (const std::string& value : cdc.delete_values) {
    if (std::ranges::count(cdc.insert_values, value) + std::ranges::count(cdc.update_values, value) > 0) {
      operations.at("delete").fail(quote(value) + " is also listed as an insert or an update.");
    }
  }

  if (const Node* ties = block.find("ties"))
    cdc.last_tie_wins = ties->as_choice<bool>({{"refuse", false}, {"last", true}});
}

}  // namespace filedge::pipeline
