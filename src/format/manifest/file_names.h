// Names in a Watched Directory that are not Files.
#pragma once

#include <string>

#include "base/text.h"
#include "format/manifest/manifest.h"

namespace filedge::manifest {

// Hidden files, transfers and saves in progress, markers, and manifests.
inline bool is_never_a_file(const std::string& name) {
  const std::string lower = ascii_lower(name);
  return lower.starts_with('.') || lower.starts_with("~$") || name == "_SUCCESS" || name == "_temporary" ||
         lower.ends_with(".tmp") || lower.ends_with(".part") || lower.ends_with(".filepart") ||
         lower.ends_with(".partial") || lower.ends_with(".uploading") || lower.ends_with(".crdownload") ||
         lower.ends_with(kSuffix);
}

}  // namespace filedge::manifest
