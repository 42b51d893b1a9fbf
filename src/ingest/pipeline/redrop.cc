#include "ingest/pipeline/redrop.h"

#include "base/file.h"

namespace filedge::pipeline {
namespace {

// A redrop File can have bad rows, and so a redrop File of its own.
std::string original_stem(std::string_view path) {
  constexpr std::string_view kMark = ".redrop";
  path.remove_suffix(kRedropSuffix.size() - kMark.size());
  while (path.ends_with(kMark)) {
    path.remove_suffix(kMark.size());
    const size_t dot = path.find_last_not_of("0123456789abcdef");
    if (dot != std::string_view::npos && path[dot] == '.' && path.size() - dot == 13) path = path.substr(0, dot);
  }
  return std::string(path);
}

}  // namespace

bool is_sidecar(const Pipeline& pipeline, std::string_view path) {
  if (path.ends_with(kReplacedSuffix)) path.remove_suffix(kReplacedSuffix.size());
  return pipeline.quarantine && path.ends_with(kSidecarSuffix);
}

bool is_redrop(const Pipeline& pipeline, std::string_view path) {
  return pipeline.quarantine && path.ends_with(kRedropSuffix);
}

std::vector<std::string> paths_before_redrop(const Pipeline& pipeline, std::string_view path,
                                             std::vector<std::string> extensions) {
  extensions.emplace_back();
  const std::string pattern = base_name(pipeline.file_pattern.value_or(""));
  for (size_t dot = pattern.find('.'); dot != std::string::npos; dot = pattern.find('.', dot + 1)) {
    extensions.push_back(pattern.substr(dot));
  }
  const std::string stem = original_stem(path);
  for (std::string& extension : extensions) extension.insert(0, stem);
  return extensions;
}

}  // namespace filedge::pipeline
