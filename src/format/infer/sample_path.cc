#include "format/infer/sample_path.h"

#include <filesystem>

#include "base/file.h"
#include "base/text.h"
#include "format/format.h"
#include "ingest/pipeline/names.h"

namespace filedge::infer {
namespace {

constexpr const char* kWildcards = "*?[\\";

std::vector<std::string> folders_above(const std::string& path) {
  const bool is_url = path.find("://") != std::string::npos;
  std::vector<std::string> folders =
      split(is_url ? path : std::filesystem::absolute(path).lexically_normal().string(), '/');
  folders.pop_back();
  return folders;
}

// With the one before it, if it is a compressor's. One with a digit, as in ORDERS.0105, differs from File to File.
std::string lasting_extension(const std::string& name) {
  const std::string lower = ascii_lower(name);
  const bool is_packed = lower.ends_with(".gz") || lower.ends_with(".zst") || lower.ends_with(".zip");
  const size_t end = is_packed ? lower.rfind('.') : lower.size();
  const std::string extension = name.substr(std::min(lower.substr(0, end).rfind('.'), end));
  return extension.find_first_of(std::string(kWildcards) + "0123456789") == std::string::npos ? extension
                                                                                              : name.substr(end);
}

}  // namespace

std::vector<Partition> partitions_of(const std::string& path) {
  std::vector<Partition> partitions;
  for (const std::string& folder : folders_above(path)) {
    const size_t equals = folder.find('=');
    if (equals == 0 || equals == std::string::npos || folder.find_first_of(kWildcards) < equals) {
      partitions.clear();
    } else {
      partitions.push_back({folder.substr(0, equals), folder.substr(equals + 1)});
    }
  }
  return partitions;
}

std::string path_when_watched(const std::string& path) {
  std::string folders;
  for (const Partition& partition : partitions_of(path)) folders += partition.name + "=" + partition.value + "/";
  return folders + base_name(path);
}

std::optional<std::string> pattern_for(const std::string& path, const format::Format* format) {
  const std::string name = base_name(path);
  std::string folders;
  for (const Partition& partition : partitions_of(path)) folders += partition.name + "=*/";
  const bool is_taken = format->extensions.empty() || format::format_by_extension(name) == format;
  if (folders.empty() && is_taken) return std::nullopt;
  return folders + "*" + lasting_extension(name);
}

std::string table_for_sample(const std::string& path) {
  const std::vector<std::string> folders = folders_above(path);
  const size_t count = partitions_of(path).size();
  return table_for(count > 0 && count < folders.size() ? folders[folders.size() - count - 1] : base_name(path));
}

std::string table_for(const std::string& name) {
  const std::string stem = name.substr(0, name.find('.'));
  const size_t last = stem.find_last_not_of("0123456789-_ ");
  const std::string table = last == std::string::npos ? "" : pipeline::usable_name(stem.substr(0, last + 1));
  // SQLite keeps such names for itself.
  return table.empty() || table.starts_with("sqlite_") ? "data" : table;
}

}  // namespace filedge::infer
