#include "dest/delivery/partition.h"

#include <algorithm>

#include "base/text.h"
#include "format/supplied.h"

namespace filedge::delivery {
namespace {

std::vector<std::string> values_in(const std::string& path, const pipeline::Reading& reading) {
  return format::values_by_pattern(reading, pipeline::Supplied::From::kPath, path);
}

bool lies_in(const std::string& path, const std::vector<std::string>& folders) {
  return std::ranges::all_of(
      folders, [&](const std::string& folder) { return ("/" + path).find("/" + folder + "/") != std::string::npos; });
}

}  // namespace

Partition Partition::of(const pipeline::Reading& reading, const std::string& path, std::vector<std::string> folders) {
  return {std::move(folders), values_in(path, reading), &reading};
}

std::string Partition::name() const { return join(folders, "/") + (values.empty() ? "" : "//" + join(values, "/")); }

bool Partition::holds(const std::string& path) const {
  return lies_in(path, folders) && (values.empty() || values == values_in(path, *reading));
}

bool Partition::may_hold(const std::string& path) const {
  return holds(path) || (lies_in(path, folders) && values_in(path, *reading).empty());
}

}  // namespace filedge::delivery
