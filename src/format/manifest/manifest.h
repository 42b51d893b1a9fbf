// Reading the OpenLineage-shaped sidecar that says where a File came from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace filedge::manifest {

// Appended to the File's own name.
constexpr std::string_view kSuffix = ".manifest.json";
constexpr size_t kLargestBytes = 1 << 20;

// Every string is UTF-8 without NUL.
struct Manifest {
  std::string source_type;
  std::string source_name;
  std::string version;
  std::optional<std::string> producer;
  std::optional<std::string> external_run_id;
  std::optional<std::string> started_at;   // ISO 8601
  std::optional<std::string> finished_at;  // ISO 8601
  std::optional<int64_t> record_count;
  std::optional<std::string> source_range;  // a JSON object
  std::optional<std::string> owner;         // whom to call, by the contract
  std::string payload;                      // the whole text
};

struct Invalid {
  std::string category;  // such as "manifest_malformed_json"; scripts match on these
  std::string detail;
};

using Outcome = std::variant<Manifest, Invalid>;

Outcome parse(std::string_view text);

}  // namespace filedge::manifest
