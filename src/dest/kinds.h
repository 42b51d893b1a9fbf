// The table of Destinations.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/sql/connection.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::dest {

class Backend;

// A key of the `connector:` block.
struct ConnectorKey {
  std::string name;
  std::string variable;  // that a new pipeline takes its value from
  bool is_required = true;
};

// A Destination: how it is opened, and what the rest of the program must know of it. Each folder defines one.
struct Kind {
  std::string name;   // as in `type:`
  std::string title;  // as people call it
  std::vector<ConnectorKey> keys;

  // Throws ConfigError for a bad address or a missing secret, but does not connect yet. `pipeline` must outlive it.
  std::unique_ptr<Backend> (*open)(const pipeline::Pipeline& pipeline, sql::Access access);

  // Of a database that is a file: its path, which throws ConfigError. For a new pipeline, its name, and what precedes
  // its path in the first key.
  std::string (*local_file)(const pipeline::Connector& connector) = nullptr;
  std::string new_file;
  std::string file_scheme;

  size_t most_columns = SIZE_MAX;  // in a table, with Filedge's own
  bool stores_nan = true;
  bool stores_infinity = true;
  bool has_parallel_writers = false;
  size_t group_scale = 1;                        // small Files share commits that are so many times the usual size
  std::optional<uint64_t> largest_grouped_file;  // in bytes, if more than small Files should share commits
};

// SQLite is the first.
std::span<const Kind* const> all_kinds();
std::vector<std::string> kind_names();  // in the same order

// The value of a key, or the secret that it refers to. Throws ConfigError.
std::string address_in(const pipeline::Connector& connector, const std::string& key);

}  // namespace filedge::dest
