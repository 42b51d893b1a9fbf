#include "format/manifest/merged_offsets.h"

#include <algorithm>
#include <tuple>

namespace filedge::manifest {
namespace {

auto partition_of(const OffsetRange& range) { return std::tie(range.topic, range.topic_id, range.partition); }

}  // namespace

std::vector<OffsetRange> merged_offset_ranges(std::string_view payload) {
  std::vector<OffsetRange> ranges = offset_ranges(payload);
  std::ranges::sort(ranges, {}, [](const OffsetRange& range) { return std::pair(partition_of(range), range.first); });
  std::vector<OffsetRange> merged;
  for (const OffsetRange& range : ranges) {
    if (!merged.empty() && partition_of(merged.back()) == partition_of(range) &&
        merged.back().last + 1 == range.first) {
      merged.back().last = range.last;
    } else {
      merged.push_back({range.topic, range.topic_id, range.partition, range.first, range.last});
    }
  }
  return merged;
}

}  // namespace filedge::manifest
