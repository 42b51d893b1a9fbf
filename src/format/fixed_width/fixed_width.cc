#include "format/fixed_width/fixed_width.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/limits.h"

namespace filedge::format {
namespace {

using config::Node;

pipeline::RecordTypes parse_record_types(const Node& block) {
  block.allow_keys({"start", "width", "load", "skip"});
  pipeline::RecordTypes types{static_cast<int>(block.at("start").as_integer(1, kMostRecordBytes)),
                              static_cast<int>(block.at("width").as_integer(1, kMostRecordBytes))};
  const auto add = [&](const Node& list, std::vector<std::string>& codes) {
    for (const Node* node : list.as_one_or_more()) {
      const std::string code(trim(node->as_string()));
      if (std::ranges::count(types.to_load, code) > 0) node->fail(quote(code) + " is listed twice.");
      codes.push_back(code);
    }
  };
  add(block.at("load"), types.to_load);
  if (const Node* skip = block.find("skip")) add(*skip, types.to_skip);
  return types;
}

void parse_options(const Node* block, pipeline::Reading& reading) {
  if (!block) return;
  block->allow_keys({"unit", "skip_rows", "skip_footer", "record_length", "record_type"});
  const pipeline::TableLayout layout = parse_layout(*block);
  pipeline::FixedWidthOptions& options = reading.fixed_width;
  options = {.skip_rows = layout.skip_rows.value_or(0), .skip_footer = layout.skip_footer};
  if (const Node* node = block->find("unit")) {
    options.counts_bytes = node->as_choice<bool>({{"characters", false}, {"bytes", true}});
  }
  if (const Node* node = block->find("record_type")) options.record_types = parse_record_types(*node);
  if (const Node* node = block->find("record_length")) {
    constexpr int64_t kLongest = 16 << 20;
    options.record_length = node->as_integer(1, kLongest);
    for (const pipeline::Column& column : reading.columns) {
      const int end = column.start + column.width - 1;
      if (end > options.record_length) {
        node->fail(fmt::format("{} runs to position {}, past the record_length.", quote(column.source), end));
      }
    }
  }
}

}  // namespace

constinit const Format kFixedWidth{.name = "fixed_width",
                                   .open = open_fixed_width,
                                   .parse_options = parse_options,
                                   .is_text = true,
                                   .has_fixed_widths = true};

}  // namespace filedge::format
