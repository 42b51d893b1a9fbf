#include "format/format.h"

#include "base/text.h"
#include "format/csv/csv.h"
#include "format/excel/excel.h"
#include "format/fixed_width/fixed_width.h"
#include "format/ndjson/ndjson.h"
#include "format/parquet/parquet.h"

namespace filedge::format {

std::span<const Format* const> all_formats() {
  static constexpr const Format* kAll[] = {&kCsv, &kNdjson, &kParquet, &kFixedWidth, &kExcel};
  return kAll;
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format* format : all_formats()) names.emplace_back(format->name);
  return names;
}

const Format* format_by_extension(std::string_view name) {
  std::string lower = ascii_lower(name);
  if (lower.ends_with(".zip")) lower.resize(lower.rfind('.'));
  const bool is_compressed = lower.ends_with(".gz") || lower.ends_with(".zst");
  if (is_compressed) lower.resize(lower.rfind('.'));
  for (const Format* format : all_formats()) {
    for (const std::string_view extension : format->extensions) {
      if (lower.ends_with(extension) && (format->is_text || !is_compressed)) return format;
    }
  }
  return nullptr;
}

pipeline::TableLayout parse_layout(const config::Node& block) {
  pipeline::TableLayout layout;
  if (const auto* node = block.find("header")) layout.header = node->as_bool();
  if (const auto* node = block.find("skip_rows")) layout.skip_rows = node->as_integer(0);
  if (const auto* node = block.find("skip_footer")) layout.skip_footer = node->as_integer(0);
  return layout;
}

}  // namespace filedge::format
