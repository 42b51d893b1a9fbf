// OUTPUT/.filedge/compact_manifest.ndjson, where Python Filedge lists what it compacted, by name alone.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

namespace filedge::compact {

// For each name, when the run that took it began, in microseconds. Throws ConfigError for a damaged list.
std::unordered_map<std::string, int64_t> read_python_list(const std::string& output);

}  // namespace filedge::compact
