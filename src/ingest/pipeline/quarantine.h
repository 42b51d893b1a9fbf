// The `quarantine:` block.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace filedge::pipeline {

struct Quarantine {
  std::string directory;
  // At least one is set. A File that exceeds either fails whole.
  std::optional<double> max_invalid_fraction;
  std::optional<int64_t> max_invalid_rows;

  // Where the bad rows of this File go.
  std::string sidecar_path(const std::string& filename, const std::string& hash) const;
};

}  // namespace filedge::pipeline
