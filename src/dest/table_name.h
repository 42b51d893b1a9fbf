#pragma once

#include <string>

#include "base/sql/connection.h"

namespace filedge::dest {

struct TableName {
  std::string schema;  // empty: the database's default
  std::string table;

  // "schema.table" or "table". Only the first dot divides, so "public.a.b" names the table "a.b".
  static TableName parse(const std::string& text) {
    const size_t dot = text.find('.');
    if (dot == std::string::npos || dot == 0 || dot + 1 == text.size()) return {"", text};
    return {text.substr(0, dot), text.substr(dot + 1)};
  }

  std::string to_sql() const { return (schema.empty() ? "" : sql::quote_name(schema) + ".") + sql::quote_name(table); }
};

}  // namespace filedge::dest
