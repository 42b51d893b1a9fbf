// Which of the table's columns a File's rows are judged by: those that it was loaded into.
#pragma once

#include "dest/protocol/census.h"
#include "dest/protocol/setup.h"

namespace filedge::proof {

struct Layout {
  std::optional<dest::Setup> setup;   // nothing for a File without a digest
  std::vector<size_t> digest_places;  // in the Census, of the setup's columns
  std::string lost_column;            // one of those that the table no longer has

  // What can be compared with the File itself: each column, its place in the Census, and its declared position.
  std::vector<rows::DigestColumn> columns;
  std::vector<size_t> places;
  std::vector<size_t> positions;

  bool has_digest() const { return setup && lost_column.empty(); }
};

class Layouts {
 public:
  // Protected columns are compared only if the keys are here that the table's values were made with.
  Layouts(const pipeline::Pipeline& pipeline, const dest::Census& census);

  const Layout& of(const dest::LedgerEntry& entry) const;
  const dest::Migrations& migrations() const { return migrations_; }
  // Why they are not, if the pipeline has any.
  const std::optional<std::string>& lack_of_keys() const { return lack_of_keys_; }

 private:
  dest::Migrations migrations_;
  std::optional<std::string> lack_of_keys_;
  std::map<std::string, Layout> by_setup_;  // "" has that of the pipeline as it is now
};

// What the ledger has about how the column is protected; kUnknownProtection if nothing.
std::string recorded_protection(const pipeline::Column& column, const dest::Census& census);

}  // namespace filedge::proof
