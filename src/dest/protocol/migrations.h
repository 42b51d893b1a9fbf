// What a table's ledger keeps of `filedge migrate`, so that records from before a rename still find their columns.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dest/delivery/ledger.h"

namespace filedge::dest {

struct Rename {
  std::string from;
  std::string to;
  int64_t time = 0;  // of its migration

  bool operator==(const Rename&) const = default;
};

struct Migrations {
  std::vector<Rename> renames;  // the oldest first
  int64_t time = 0;             // of the last, in microseconds. It only rises
  bool is_unfinished = false;   // and so are the renames of that time

  // Both throw ConfigError. Without the fact there are none.
  static Migrations parse(const std::string& text);
  static Migrations in(const delivery::Facts& facts);
  std::string to_text() const;

  // Of the column that had this name at that time.
  std::string name_today(std::string name, int64_t then) const;
  // Throws ConfigError.
  void refuse_if_unfinished(const std::string& table, const std::string& config) const;
};

}  // namespace filedge::dest
