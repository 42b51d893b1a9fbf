#include "format/manifest/remote_file.h"

#include "base/json.h"
#include "base/time.h"

namespace filedge::manifest {

std::optional<int64_t> modified_on_server(const Manifest& manifest) {
  if (manifest.source_type != "sftp" || !manifest.source_range) return std::nullopt;
  const Json time = Json::parse(*manifest.source_range).value("modified", Json());
  return time.is_string() ? parse_timestamp(time.get<std::string>()) : std::nullopt;
}

}  // namespace filedge::manifest
