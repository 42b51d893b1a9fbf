// A column's `from`, `pattern` and `value`.
#include <fmt/format.h>

#include "format/excel/excel.h"
#include "ingest/pipeline/yaml/parse_internal.h"

namespace filedge::pipeline {
namespace {

using config::Node;
using From = Supplied::From;

From parse_from(const Node& node, const format::Format* format, const Column& column) {
  const From from = node.as_choice<From>(
      {{"path", From::kPath}, {"line", From::kLine}, {"member", From::kMember}, {"sheet", From::kSheet}});
  if (from == From::kSheet && format != &format::kExcel) node.fail("from: sheet needs format: excel.");
  if (from == From::kLine && format->has_schema) node.fail("a Parquet File has no lines.");
  if (from == From::kLine && column.type.id != TypeId::kInteger) node.fail("from: line needs type: integer.");
  return from;
}

}  // namespace

std::optional<Supplied> parse_supplied(const Node& entry, const format::Format* format, const Column& column) {
  const Node* from = entry.find("from");
  const Node* value = entry.find("value");
  std::optional<Supplied> supplied;
  if (from && value) value->fail("a column has from or value, not both.");
  if (from) supplied = {.from = parse_from(*from, format, column)};
  if (value) supplied = {.constant = value->as_name()};

  if (const Node* pattern = entry.find("pattern")) {
    if (!from || supplied->from == From::kLine)
      pattern->fail("pattern needs from: path, member or sheet. To check values, write check: {pattern: ...}.");
    supplied->pattern = pattern->as_name();
  }
  for (const char* key : {"source", "position", "start", "width"}) {
    if (const Node* node = entry.find(key); node && supplied)
      node->fail(fmt::format("a column has {} or {}, not both.", key, from ? "from" : "value"));
  }
  return supplied;
}

}  // namespace filedge::pipeline
