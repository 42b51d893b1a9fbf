#include "ingest/pipeline/feed.h"

#include <map>

#include "base/time.h"

namespace filedge::pipeline {

std::optional<std::string> Archive::folder_at(int64_t local_micros) const {
  const std::string time = format_timestamp(local_micros);
  const std::map<std::string, std::string> parts = {{"%Y", time.substr(0, 4)},
                                                    {"%m", time.substr(5, 2)},
                                                    {"%d", time.substr(8, 2)},
                                                    {"%H", time.substr(11, 2)},
                                                    {"%%", "%"}};
  std::string folder;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '%') {
      folder += pattern[at];
    } else if (const auto part = parts.find(pattern.substr(at++, 2)); part != parts.end()) {
      folder += part->second;
    } else {
      return std::nullopt;
    }
  }
  return folder;
}

std::string Archive::root() const {
  const size_t mark = pattern.find('%');
  if (mark == std::string::npos) return pattern;
  const size_t slash = pattern.rfind('/', mark);
  return slash == std::string::npos ? "." : pattern.substr(0, slash + 1);
}

}  // namespace filedge::pipeline
