#include <fmt/format.h>

#include "base/text.h"
#include "format/limits.h"
#include "ingest/pipeline/yaml/parse_internal.h"

namespace filedge::pipeline {
namespace {

using config::Node;

TrailerField parse_field(const Node& entry, std::vector<std::string> keys, const Reading& reading, Coding coding) {
  keys.insert(keys.end(), {"field", "start", "width", "pattern"});
  entry.allow_keys(keys);
  TrailerField place{.coding = parse_coding(entry, coding), .location = entry.location};
  const Node* field = entry.find("field");
  const Node* pattern = entry.find("pattern");
  const bool has_extent = entry.find("start") || entry.find("width");
  if (int{field != nullptr} + int{pattern != nullptr} + int{has_extent} != 1)
    entry.fail("say where the trailer has it, with one of: field, start and width, or pattern.");

  if (pattern) place.pattern = pattern->as_name();
  if (has_extent) {
    place.start = static_cast<int>(entry.at("start").as_integer(1, format::kMostRecordBytes));
    place.width = static_cast<int>(entry.at("width").as_integer(1, format::kMostRecordBytes));
  }
  if (field && reading.format->has_fixed_widths)
    field->fail("a fixed-width record has no fields. Give start and width.");
  if (field) place.field = reading.format->is_grid ? std::to_string(field->as_integer(1)) : field->as_name();
  return place;
}

void check_can_be_summed(const Node& entry, const Column& column) {
  const std::string name = quote(column.dest);
  if (column.type.id != TypeId::kInteger && column.type.id != TypeId::kDecimal)
    entry.fail(fmt::format(R"x(a sum is exact, so {} needs type: integer, or such as "decimal(12,2)".)x", name));
  if (column.round != Rounding::kRefuse)
    entry.fail(
        fmt::format("{} is rounded, so it cannot add up exactly. Declare more decimals in place of round.", name));
  if (column.is_protected())
    entry.fail(fmt::format("{} is protected, and its recorded sum would give values away.", name));
}

}  // namespace

Trailer parse_trailer(const Node& block, const Reading& reading) {
  if (reading.format->has_schema) {
    block.fail("a Parquet File has no trailer record, and needs none: one that is cut short is always refused.");
  }
  block.allow_keys({"match", "count", "sums"});
  const Node& match = block.at("match");
  Trailer trailer{match.as_name(), match.location};
  if (const Node* count = block.find("count")) {
    trailer.count = parse_field(*count, {"extra"}, reading, {});
    if (const Node* extra = count->find("extra")) trailer.extra_records = extra->as_integer(0);
  }
  if (const Node* sums = block.find("sums")) {
    for (const Node& sum : sums->as_map()) {
      const size_t position = find_dest(sum, sum.key, reading);
      const Column& column = reading.columns[position];
      check_can_be_summed(sum, column);
      trailer.sums.emplace_back(position, parse_field(sum, {"implied_decimals", "sign"}, reading, column.coding));
    }
  }
  return trailer;
}

}  // namespace filedge::pipeline
