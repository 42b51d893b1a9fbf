#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "ingest/pipeline/yaml/parse_internal.h"

namespace filedge::pipeline {
namespace {

using config::Node;
using format::Format;

std::vector<KeyReference> parse_keys(const Node* keys) {
  std::vector<KeyReference> references;
  if (keys)
    std::ranges::transform(keys->as_one_or_more(), std::back_inserter(references),
                           [](const Node* key) { return parse_key(*key); });
  return references;
}

Pgp parse_pgp(const Node& block) {
  block.allow_keys({"key", "passphrase", "signed_by"});
  Pgp pgp{.keys = parse_keys(block.find("key")), .signed_by = parse_keys(block.find("signed_by"))};
  if (const Node* passphrase = block.find("passphrase")) pgp.passphrase = parse_key(*passphrase);
  // An empty one must not switch the check off.
  if (pgp.signed_by.empty() && std::ranges::count(block.children, "signed_by", &Node::key) > 0)
    block.fail("signed_by lists no key. Name the sender's public key, or leave it out.");
  if (pgp.keys.empty() && pgp.signed_by.empty())
    block.fail("name your secret key with key:, the sender's public key with signed_by:, or both.");
  return pgp;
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

size_t find_dest(const Node& node, const std::string& name, const Reading& reading) {
  if (const auto position = reading.position_of(name)) return *position;
  std::vector<std::string> names(reading.columns.size());
  std::ranges::transform(reading.columns, names.begin(), &Column::dest);
  node.fail(quote(name) + " is not the dest of a declared column." + did_you_mean(name, names));
}

Reading parse_reading(const Node& root) {
  const Node& name = root.at("format");
  Reading reading{.format = format::all_formats()[name.as_one_of(format::format_names())],
                  .format_location = name.location};
  reading.columns = parse_columns(root, reading.format);
  parse_format_block(root, reading);
  if (const Node* block = root.find("trailer")) reading.trailer = parse_trailer(*block, reading);
  if (const Node* block = root.find("pgp")) reading.pgp = parse_pgp(*block);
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
