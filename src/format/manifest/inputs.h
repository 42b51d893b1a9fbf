// The Files that `compact` merged into one, by that one's manifest.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace filedge::manifest {

struct MergedInput {
  std::string name;
  std::string text_sha256;          // after unpacking
  std::vector<std::string> within;  // the hashes of the batches through which it came
  int64_t record_count = 0;
  bool has_offsets = false;
  bool had_manifest = false;
  bool is_empty = false;
  bool is_only_its_end = false;  // its first lines are in an earlier batch
};

// Each once, in order. None for any other manifest.
std::vector<MergedInput> merged_inputs(std::string_view payload);

}  // namespace filedge::manifest
