#include <algorithm>

#include "base/text.h"
#include "format/ndjson/ndjson.h"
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

size_t add_own_column(const char* name, TypeId type, const Node& block, Reading& reading) {
  if (const auto taken = reading.position_of(name)) {
    throw ConfigError(reading.columns[*taken].location,
                      quote(name) + " is a column of Filedge's own under an envelope. Choose another dest.");
  }
  reading.columns.push_back({.source = name,
                             .dest = name,
                             .type = {type},
                             .required = false,
                             .supplied = Supplied{Supplied::From::kEnvelope},
                             .location = block.location});
  return reading.columns.size() - 1;
}

void parse_envelope(const Node& block, Reading& reading) {
  for (const char* key : {"operation_column", "sequence_by", "operations", "ties"}) {
    if (const Node* node = block.find(key))
      node->fail("the envelope says what each change is, and in what order. Remove " + quote(key) + ".");
  }
  const Node& word = block.at("envelope");
  const auto envelope = word.as_choice<Envelope>({{"debezium", Envelope::kDebezium}, {"kafka", Envelope::kKafka}});
  if (reading.format != &format::kNdjson) word.fail("an envelope needs format: ndjson, as its topic lands.");
  reading.keys = declared_columns(block.at("keys"), reading.columns);
  for (Column& column : reading.columns) {
    // Debezium has no other way to write a date.
    if (envelope == Envelope::kDebezium && column.type.id == TypeId::kDate && !column.epoch && !column.date_format)
      column.epoch = EpochUnit::kDays;
  }
  reading.cdc = Cdc{.envelope = envelope, .operation_column = "(operation)", .last_tie_wins = true};
  reading.sequence = {add_own_column(kLogColumn, TypeId::kString, block, reading),
                      add_own_column(kOffsetColumn, TypeId::kInteger, block, reading),
                      add_own_column(kMicrosColumn, TypeId::kInteger, block, reading)};
  if (envelope == Envelope::kDebezium) add_own_column(kKeptColumn, TypeId::kString, block, reading);
}

}  // namespace

void parse_cdc(const Node& block, Reading& reading) {
  block.allow_keys({"envelope", "keys", "operation_column", "sequence_by", "operations", "ties"});
  if (block.find("envelope")) return parse_envelope(block, reading);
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
