// A warehouse table's ledger: a row for each File and each fact, and the head.
//
// Each table has its own, because writers to one table get in each other's way whichever rows they touch. The head
// is among its rows, so that one statement creates both, and one changes both.
#pragma once

#include "dest/warehouse/head.h"
#include "dest/warehouse/service.h"

namespace filedge::dest::warehouse {

// The head, and some entries and facts, at one moment.
struct LedgerReading {
  Head head;
  delivery::Known known;
  std::unordered_map<std::string, std::string> written_by;  // a Write's id, by hash

  Ledger entries() const;
};

class LedgerTable {
 public:
  LedgerTable(const Dialect& dialect, Service& service);

  // As SQL.
  const std::string& name() const { return name_; }

  // Unless it exists. For a table taken over it starts with the Files whose rows are there.
  void create(bool taken_over);

  // Gives a ledger of an earlier format its commit numbers. Safe to repeat.
  void add_commit_numbers();

  // These throw NoSuchTable.
  LedgerReading read_entries();  // without their details
  LedgerReading read(const delivery::Lookup& lookup);
  // With the facts about displaced rows, and the number of the table's rows for each hash.
  LedgerReading read_with_counts(std::unordered_map<std::string, int64_t>& counts);
  // With a hash, only that File's rows count.
  bool has_rows_but_table_has_none(const std::optional<std::string>& hash);

  // Statements that replace the head. Each touches no row at all unless the head's revision is `seen`.
  // A `time` or a commit `number` of 0 keeps each entry's own.
  std::string replacing(const std::string& seen, const Head& next, const std::vector<FileEntry>& files = {},
                        const Facts& facts = {}, int64_t time = 0, int64_t number = 0) const;
  std::string clearing(const std::string& seen, const Head& next) const;

 private:
  std::string selecting(const std::string& condition, const char* details = "details") const;
  LedgerReading snapshot_of(const std::vector<sql::Row>& rows) const;

  const Dialect& dialect_;
  Service& service_;
  std::string name_;
  std::string table_;
};

}  // namespace filedge::dest::warehouse
