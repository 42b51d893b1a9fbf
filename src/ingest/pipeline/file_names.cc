#include "ingest/pipeline/file_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace filedge::pipeline {
namespace {

constexpr std::string_view kVersionMark = ".version-";

std::string_view extension_of(std::string_view path) { return path.substr(std::min(path.rfind('.'), path.size())); }

}  // namespace

std::string versioned_name(std::string_view name, int64_t number) {
  return number == 1 ? std::string(name) : fmt::format("{}{}{}", name, kVersionMark, number);
}

int64_t version_of(std::string_view path) {
  const std::string_view extension = extension_of(path);
  if (!extension.starts_with(kVersionMark)) return 1;
  return std::max(1, number_from<int>(extension.substr(kVersionMark.size())).value_or(1));
}

std::string_view without_version(std::string_view path) {
  return version_of(path) == 1 ? path : path.substr(0, path.rfind('.'));
}

std::string_view without_pgp_suffix(std::string_view path) {
  path = without_version(path);
  const std::string extension = ascii_lower(extension_of(path));
  if (extension == ".pgp" || extension == ".gpg" || extension == ".asc") path.remove_suffix(extension.size());
  return path;
}

}  // namespace filedge::pipeline
