#include "pipeline/extensions.h"

#include "base/text.h"

namespace filedge::pipeline {
namespace {

constexpr std::pair<std::string_view, Format> kExtensions[] = {
    {".csv", Format::kCsv},      {".tsv", Format::kCsv},         {".ndjson", Format::kNdjson},
    {".jsonl", Format::kNdjson}, {".parquet", Format::kParquet}, {".xlsx", Format::kExcel}};

}  // namespace

std::vector<std::string> extensions_of(Format format) {
  std::vector<std::string> extensions;
  for (const auto& [extension, owner] : kExtensions) {
    if (owner == format) extensions.emplace_back(extension);
  }
  return extensions;
}

std::optional<Format> format_by_extension(std::string_view name) {
  std::string lower = ascii_lower(name);
  if (lower.ends_with(".zip")) lower.resize(lower.rfind('.'));
  const bool is_compressed = lower.ends_with(".gz") || lower.ends_with(".zst");
  if (is_compressed) lower.resize(lower.rfind('.'));
  for (const auto& [extension, format] : kExtensions) {
    if (lower.ends_with(extension) && (!is_compressed || format == Format::kCsv || format == Format::kNdjson))
      return format;
  }
  return std::nullopt;
}

bool names_another_workbook(std::string_view name) {
  const std::string lower = ascii_lower(name);
  return lower.ends_with(".xls") || lower.ends_with(".xlsb") || lower.ends_with(".ods");
}

}  // namespace filedge::pipeline
