// The blocks `upsert` and `replace`.
#include <algorithm>

#include "base/text.h"
#include "ingest/pipeline/yaml/parse_internal.h"

namespace filedge::pipeline {
namespace {

using config::Node;

// By its dest, or else by its source, as in `cdc`.
size_t find_key(const Node& name, const Reading& reading) {
  const auto by_source = std::ranges::find(reading.columns, name.as_name(), &Column::source);
  if (reading.position_of(name.text) || by_source == reading.columns.end()) return find_dest(name, name.text, reading);
  return by_source - reading.columns.begin();
}

void parse_keys(const Node& names, Reading& reading) {
  for (const Node* name : names.as_one_or_more()) {
    const size_t position = find_key(*name, reading);
    Column& column = reading.columns[position];
    if (column.type.id == TypeId::kJson || column.type.id == TypeId::kFloat)
      name->fail("rows cannot be matched by a " + column.type.to_string() +
                 " column, whose values have several spellings.");
    if (column.encrypt) {
      name->fail(
          "rows cannot be matched by an encrypted column: equal values differ once encrypted. "
          "Declare a column that has only hash: on the same source, and name that.");
    }
    if (std::ranges::count(reading.keys, position) > 0) name->fail(quote(name->text) + " is listed twice.");
    reading.keys.push_back(position);
    column.required = true;
  }
}

}  // namespace

void parse_overwriting(const Node& block, Pipeline& pipeline) {
  if (pipeline.write_mode == WriteMode::kReplace) {
    block.allow_keys({"by"});
    return parse_keys(block.at("by"), pipeline.reading);
  }
  block.allow_keys({"keys", "delete_missing"});
  parse_keys(block.at("keys"), pipeline.reading);
  if (const Node* node = block.find("delete_missing")) pipeline.deletes_missing = node->as_bool();
  pipeline.reading.nonce_scope = pipeline.dest_table;
}

}  // namespace filedge::pipeline
