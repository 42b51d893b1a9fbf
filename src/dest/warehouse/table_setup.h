// Finding, creating and taking over a warehouse table, while other workers may be doing the same.
#pragma once

#include "dest/warehouse/ledger.h"
#include "dest/warehouse/row_statements.h"

namespace filedge::dest::warehouse {

struct Findings {
  std::optional<Head> head;
  std::optional<std::vector<TableColumn>> shape;
  bool has_tombstones = false;
  Texts expiring;  // tables of our own
};

class TableSetup {
 public:
  TableSetup(const pipeline::Pipeline& pipeline, const Dialect& dialect, Service& service, LedgerTable& ledger)
      : pipeline_(pipeline), dialect_(dialect), service_(service), ledger_(ledger) {}

  // Throws ConfigError if what exists differs from the pipeline. Writes nothing.
  Findings look();
  bool is_complete(const Findings& found) const;
  // Makes what is missing. Another worker may get in the way, so look again afterwards. Throws Conflict.
  void complete(const Findings& found);

 private:
  bool start_afresh(const Head& head);
  void add_tombstones(const Head& head, const Target& target);

  const pipeline::Pipeline& pipeline_;
  const Dialect& dialect_;
  Service& service_;
  LedgerTable& ledger_;
};

}  // namespace filedge::dest::warehouse
