// What the path of a sample says about the Files that will follow it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingest/pipeline/reading.h"

namespace filedge::infer {

// A folder NAME=value, as Spark and Hive write them.
struct Partition {
  std::string name;
  std::string value;
};

// Those directly above the File, the outermost first.
std::vector<Partition> partitions_of(const std::string& path);

// Where the sample belongs in a Watched Directory: its name, below those folders.
std::string path_when_watched(const std::string& path);

// Nothing if `run` takes such a File unasked.
std::optional<std::string> pattern_for(const std::string& path, const format::Format* format);

// orders_2026-01-05.csv gives orders, and so does orders/day=2026-01-05/part-0.parquet.
std::string table_for_sample(const std::string& path);
std::string table_for(const std::string& name);

}  // namespace filedge::infer
