// With which table, config and release a File was loaded.
#pragma once

#include <map>

#include "ingest/audit/queries.h"

namespace filedge::audit {

// A dest::Setup, less its columns.
struct LoadedWith {
  std::string table;
  std::string table_sql;
  std::string config;
  std::string program;
};

// Reads each once.
class Setups {
 public:
  explicit Setups(Database& database) : database_(database) {}

  // For a File that was not loaded, or by an earlier release, just the table of its pipeline's last run, if there was
  // one.
  LoadedWith of(const Details& file);

 private:
  const LoadedWith* find(const std::string& id);

  Database& database_;
  std::map<std::string, std::optional<LoadedWith>> known_;
  std::map<std::string, LoadedWith> latest_;  // by pipeline
};

// Nothing unless it is kept, and has this SHA-256.
std::optional<std::string> config_text(Database& database, const std::string& digest);

}  // namespace filedge::audit
