// The part of a table's ledger and facts that a decision rests on.
#pragma once

#include <set>
#include <vector>

#include "dest/delivery/delivery.h"

namespace filedge::delivery {

// Things to look up in the Destination.
struct Lookup {
  std::vector<std::string> hashes;
  std::vector<std::string> facts;
  bool has_all_files = false;  // and their latest_copy_facts

  bool empty() const { return hashes.empty() && facts.empty() && !has_all_files; }
};

// Whatever was looked up and is not here does not exist.
struct Known {
  std::unordered_map<std::string, KnownFile> files;
  Facts facts;
  // Of the latest File that a mode other than append applied.
  int64_t head_position = 0;
  std::string head_hash;
  int64_t last_commit = 0;  // its number

  // Takes the other's entries, facts and head.
  void add(Known more);

  const KnownFile* file(const std::string& hash) const;
  // Empty if there is none.
  const std::string& fact(const std::string& name) const;
  // The first File that a fact names.
  const KnownFile* file_named_by(const std::string& fact_name) const;
  // Upsert and replace: whether loading it again would change nothing, for all that the ledger shows.
  bool is_current(const KnownFile& file) const;
  // The one that has taken this File's place, however many steps on; else itself.
  const KnownFile* standing_for(const KnownFile* start) const;
};

// What deciding about it needs, unless that turns out to name other Files.
void add_lookups(const Delivery& file, const pipeline::Pipeline& pipeline, Lookup& lookup);

// The hashes of the Files that these entries and facts name. Look those up too, until no new one comes.
std::set<std::string> hashes_named_in(const Known& known);
// Likewise, the pages of these paths and the erasures of these entries.
std::vector<std::string> facts_named_in(const Known& known);

}  // namespace filedge::delivery
