// The governance rules of a project, under the names of their keys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace filedge::project {

struct Rules {
  bool require_schema = false;
  bool require_freshness = false;

  bool require_classification = false;
  bool sensitive_columns_require_masking = false;

  bool require_description = false;
  bool require_owner = false;
  bool require_tests = false;
  std::vector<std::string> valid_owners;
  std::optional<int64_t> max_dependencies;

  std::optional<int64_t> min_partitions;
  std::optional<int64_t> max_partitions;
  std::optional<int64_t> min_replication_factor;
  std::optional<int64_t> max_replication_factor;
  std::optional<int64_t> max_retention_ms;
  std::vector<std::string> required_config;
  std::string naming_pattern;
  std::vector<std::string> forbidden_prefixes;
  std::vector<std::string> forbidden_suffixes;

  std::vector<std::string> allowed_regions;
};

}  // namespace filedge::project
