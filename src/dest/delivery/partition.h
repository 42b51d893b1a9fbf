// What a File's path gives to its rows. The same text in another partition is another File.
#pragma once

#include <string>
#include <vector>

#include "ingest/pipeline/reading.h"

namespace filedge::delivery {

struct Partition {
  std::vector<std::string> folders;  // NAME=value, of columns that the File lacks
  std::vector<std::string> values;   // that the patterns of `from: path` find
  const pipeline::Reading* reading = nullptr;

  // `reading` must outlive it.
  static Partition of(const pipeline::Reading& reading, const std::string& path, std::vector<std::string> folders);

  bool empty() const { return folders.empty() && values.empty(); }
  std::string name() const;
  bool holds(const std::string& path) const;
  // Also true if no pattern matches the path, as for a File from before there was one: that could be of any partition.
  bool may_hold(const std::string& path) const;
};

}  // namespace filedge::delivery
