#include <fmt/format.h>

#include <algorithm>

#include "ingest/pipeline/yaml/parse_internal.h"

namespace filedge::pipeline {
namespace {

using config::Node;
using format::Format;

Trailer parse_trailer(const Node& block, const Format* format) {
  if (format->has_schema) {
    block.fail("a Parquet File has no trailer record, and needs none: one that is cut short is always refused.");
  }
  block.allow_keys({"match"});
  const Node& match = block.at("match");
  return {match.as_name(), match.location};
}

// The block named after a format belongs to that format alone.
void parse_format_block(const Node& root, Reading& reading) {
  for (const Format* owner : format::all_formats()) {
    const Node* block = root.find(std::string(owner->name));
    if (owner == reading.format && owner->parse_options) {
      owner->parse_options(block, reading);
    } else if (block) {
      block->fail(
          fmt::format("the {0}: block needs format: {0}, but the format is {1}.", block->key, reading.format->name));
    }
  }
}

}  // namespace

Reading parse_reading(const Node& root) {
  const Node& name = root.at("format");
  Reading reading{.format = format::all_formats()[name.as_one_of(format::format_names())],
                  .format_location = name.location};
  reading.columns = parse_columns(root, reading.format);
  parse_format_block(root, reading);
  if (const Node* block = root.find("trailer")) reading.trailer = parse_trailer(*block, reading.format);
  if (const Node* node = root.find("encoding")) {
    reading.encoding = node->as_name();
    reading.encoding_location = node->location;
  }
  if (const Node* node = root.find("timezone")) {
    reading.timezone = node->as_name();
    reading.timezone_location = node->location;
  }
  if (const Node* markers = root.find("null_values")) {
    for (const Node& marker : markers->as_list()) reading.null_values.push_back(marker.as_string());
  }
  return reading;
}

}  // namespace filedge::pipeline
