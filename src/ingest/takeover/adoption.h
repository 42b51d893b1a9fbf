// Python Filedge's records name no pipeline. Each is adopted by the pipeline that has its File or its rows.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "dest/connector.h"
#include "ingest/discover/present.h"
#include "ingest/run_context.h"

namespace filedge::ingest {

// All that it is given must outlive it.
class Adoption {
 public:
  // Adopts those that the table has rows of.
  Adoption(const RunContext& run, audit::Database& audit, dest::Connector& connector, bool is_taken_over);

  // Adopts the others whose Files are here. Returns whether there were any.
  bool adopt_present(const PresentFiles& present);

  // Python Filedge kept no paths, so a new File follows the last one of its name.
  void link_by_name(std::span<audit::Sighting> sightings);

 private:
  void adopt(const std::function<bool(const audit::Record&)>& is_ours);

  const RunContext& run_;
  audit::Database& audit_;
  dest::Connector& connector_;
  bool is_taken_over_;
  std::vector<audit::Record> unowned_;
  dest::Ledger ledger_;                                                         // read only if there are any
  std::optional<std::unordered_map<std::string, std::string>> hashes_by_name_;  // read on first use
};

}  // namespace filedge::ingest
