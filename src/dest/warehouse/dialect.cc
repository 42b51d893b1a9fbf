#include "dest/warehouse/dialect.h"

#include <fmt/format.h>

namespace filedge::dest::warehouse {

std::string backslash_quoted(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) {
    if (c == '\n') {
      quoted += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ') {
      quoted += fmt::format("\\u{:04x}", int{c});
    } else {
      if (c == quote || c == '\\') quoted += '\\';
      quoted += c;
    }
  }
  return quoted + quote;
}

GuardRules guard_rules(const Dialect& dialect) {
  const std::string table = dialect.table(dialect.table_key());
  const auto alter = [&dialect, table](const char* change, const std::string& column, const std::string& rest) {
    return Texts{fmt::format("ALTER TABLE {} {} COLUMN {} {}", table, change, dialect.quote_name(column), rest)};
  };
  return {.types_for = std::bind_front(&Dialect::types_for, &dialect),
          .add =
              [&dialect, table, alter](const std::string& column, const std::string& type) {
                return plus(dialect.before_naming(table, column), alter("ADD", column, type));
              },
          .rename =
              [&dialect, table, alter](const std::string& column, const std::string& name) {
                return plus(dialect.before_naming(table, std::nullopt),
                            alter("RENAME", column, "TO " + dialect.quote_name(name)));
              },
          .widen =
              [&dialect, table](const TableColumn& column, const pipeline::ColumnType& type) {
                return dialect.widening(table, dialect.quote_name(column.name), column.type, type);
              }};
}

}  // namespace filedge::dest::warehouse
