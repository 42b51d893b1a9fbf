// `filedge migrate`: brings a table's columns into line with its pipeline. It adds, widens and renames, and no more.
//
// The ledger first records that a migration is under way, which stops every run. Then the table is altered, and last
// the ledger records the end. So whatever is cut short is finished by doing it again.
#pragma once

#include "dest/connector.h"
#include "dest/protocol/migrations.h"
#include "ingest/audit/database.h"

namespace filedge::ingest {

class Migration {
 public:
  // Looks at the table, and changes nothing. Throws ConfigError if it cannot be brought into line. `pipeline` must
  // outlive it.
  Migration(const pipeline::Pipeline& pipeline, const std::vector<dest::Rename>& renames, sql::Access access);

  bool has_table() const { return !table_.columns.empty(); }
  // Each with its statements.
  const std::vector<dest::ColumnDifference>& steps() const { return steps_; }
  bool was_cut_short() const { return recorded_.is_unfinished; }

  // Also where there is no step: the Audit DB may yet lack the end of one. Throws ConfigError if the database refuses.
  void carry_out(audit::Database& database, const std::string& reason);

 private:
  void plan_renames(const std::vector<dest::Rename>& wanted, std::vector<dest::TableColumn>& columns);
  void check_keys_keep_their_types() const;
  void record_start();
  void alter();
  void record_end();

  const pipeline::Pipeline& pipeline_;
  dest::Connector connector_;
  dest::Inspection table_;
  dest::Migrations recorded_;
  std::vector<dest::Rename> renames_;  // with those of a migration that was cut short
  std::vector<dest::ColumnDifference> steps_;
};

}  // namespace filedge::ingest
