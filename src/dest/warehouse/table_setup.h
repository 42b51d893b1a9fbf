// Finding, creating and taking over a warehouse table, while other workers may be doing the same.
#pragma once

#include "dest/warehouse/ledger.h"
#include "dest/warehouse/row_statements.h"

namespace filedge::dest::warehouse {

struct Findings {
  std::optional<Head> head;
  std::optional<std::vector<TableColumn>> shape;
  bool has_key_table = false;
  std::string migrations;  // that fact
  Texts expiring;          // tables of our own
};

class TableSetup {
 public:
  TableSetup(const pipeline::Pipeline& pipeline, const Dialect& dialect, Service& service, LedgerTable& ledger)
      : pipeline_(pipeline), dialect_(dialect), service_(service), ledger_(ledger) {}

  // Throws ConfigError if what exists differs from the pipeline. Writes nothing.
  Findings look();
  // Writes nothing, and judges nothing.
  Inspection inspect(const std::vector<std::string>& fact_names);
  // Throws ConfigError if the write mode needs one row for each key, and the table has more.
  void check_keys_are_unique(const Target& target);
  bool is_complete(const Findings& found) const;
  // Makes what is missing. Another worker may get in the way, so look again afterwards. Throws Conflict.
  void complete(const Findings& found);
  // Both replace the head, and return false if another worker got in the way. They throw Conflict.
  bool bring_ledger_up_to_date(const Head& head);
  bool renew_key_signature(const Head& head);

 private:
  std::optional<LedgerReading> read_if_there(const std::vector<std::string>& fact_names);
  std::optional<KeyTable> find_key_table(const Head& head);
  bool replace_head(const Head& seen, Head next);
  bool start_afresh(const Head& head);
  void add_key_table(const Head& head, const Target& target);

  const pipeline::Pipeline& pipeline_;
  const Dialect& dialect_;
  Service& service_;
  LedgerTable& ledger_;
};

}  // namespace filedge::dest::warehouse
