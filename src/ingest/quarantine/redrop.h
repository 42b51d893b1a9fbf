// Turns a quarantine sidecar into a File that its pipeline loads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace filedge::ingest {

struct RedropRequest {
  std::string sidecar;
  std::optional<std::string> output;
  // Both replace what the sidecar says.
  std::optional<std::string> config;
  std::optional<std::string> original;
  bool again = false;  // though the sidecar was redropped before, with other contents
};

struct Redropped {
  std::string path;
  int64_t rows = 0;
  std::vector<std::string> warnings;
};

// Writes all rows or none. Throws ConfigError for a sidecar that needs mending, and DataError for the original File.
Redropped redrop(const RedropRequest& request);

}  // namespace filedge::ingest
