#include "dest/sqlite/piece_table.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <array>

#include "base/time.h"
#include "format/rows/decimal_text.h"

namespace filedge::dest {
namespace {

using pipeline::TypeId;

struct Table : sqlite3_vtab {
  Feed* feed;
};

struct Cursor : sqlite3_vtab_cursor {
  Feed* feed;
  std::optional<FileBatch> piece;
  size_t row = 0;
  std::string ingested_at;
  std::vector<std::array<char, std::max(rows::kMaxDecimalChars, kMaxTimestampChars)>> texts;  // one per column
};

Cursor& cursor_of(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor); }

int connect(sqlite3* database, void* feed, int /*argc*/, const char* const* argv, sqlite3_vtab** table,
            char** /*error*/) {
  std::string declaration = "CREATE TABLE x (c0";
  for (int column = 1; column < std::stoi(argv[3]); ++column) declaration += fmt::format(", c{}", column);
  const int code = sqlite3_declare_vtab(database, (declaration + ")").c_str());
  if (code == SQLITE_OK) *table = new Table{{}, static_cast<Feed*>(feed)};
  return code;
}

int disconnect(sqlite3_vtab* table) {
  delete static_cast<Table*>(table);
  return SQLITE_OK;
}

int open(sqlite3_vtab* table, sqlite3_vtab_cursor** result) {
  Feed* feed = static_cast<Table*>(table)->feed;
  auto* cursor = new Cursor{{}, feed};
  cursor->ingested_at = format_timestamp(feed->insertion->ingested_at.value_or(0));
  cursor->texts.resize(feed->insertion->columns.size());
  *result = cursor;
  return SQLITE_OK;
}

int close(sqlite3_vtab_cursor* cursor) {
  delete &cursor_of(cursor);
  return SQLITE_OK;
}

int fetch_piece(Cursor& cursor) {
  try {
    cursor.piece = cursor.feed->insertion->next_piece();
    cursor.row = 0;
    return SQLITE_OK;
  } catch (...) {
    cursor.feed->failure = std::current_exception();
    return SQLITE_ERROR;
  }
}

int next(sqlite3_vtab_cursor* base) {
  Cursor& cursor = cursor_of(base);
  return ++cursor.row < cursor.piece->batch.size ? SQLITE_OK : fetch_piece(cursor);
}

void give_text(sqlite3_context* context, std::string_view text) {
  sqlite3_result_text(context, text.empty() ? "" : text.data(), static_cast<int>(text.size()), SQLITE_STATIC);
}

int give_column(sqlite3_vtab_cursor* base, sqlite3_context* context, int number) {
  Cursor& cursor = cursor_of(base);
  const std::vector<rows::ColumnView>& columns = cursor.piece->batch.columns;
  if (number >= std::ssize(columns)) {
    give_text(context, number == std::ssize(columns) ? cursor.piece->hash : cursor.ingested_at);
    return SQLITE_OK;
  }

  const rows::ColumnView& column = columns[number];
  const size_t row = cursor.row;
  if (column.is_null(row)) return SQLITE_OK;
  char* text = cursor.texts[number].data();
  switch (column.type.id) {
    case TypeId::kString:
    case TypeId::kJson: give_text(context, column.string(row)); break;
    case TypeId::kInteger: sqlite3_result_int64(context, column.integer(row)); break;
    case TypeId::kFloat: sqlite3_result_double(context, column.real(row)); break;
    case TypeId::kBoolean: sqlite3_result_int(context, column.boolean(row)); break;
    case TypeId::kDecimal:
      give_text(context, {text, rows::write_decimal(text, column.decimal(row), column.type.scale)});
      break;
    case TypeId::kDate:
      // Neighbouring rows often share a date, and its text is still there.
      if (row == 0 || column.is_null(row - 1) || column.days(row) != column.days(row - 1))
        write_date(text, column.days(row));
      give_text(context, {text, kDateChars});
      break;
    case TypeId::kTimestamp: give_text(context, {text, write_timestamp(text, column.micros(row))}); break;
  }
  return SQLITE_OK;
}

const sqlite3_module kModule = {
    // A create that differs from connect keeps the module's own name from being a table.
    .xCreate = [](auto... arguments) { return connect(arguments...); },
    .xConnect = connect,
    .xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; },
    .xDisconnect = disconnect,
    .xDestroy = disconnect,
    .xOpen = open,
    .xClose = close,
    .xFilter = [](sqlite3_vtab_cursor* cursor, int, const char*, int,
                  sqlite3_value**) { return fetch_piece(cursor_of(cursor)); },
    .xNext = next,
    .xEof = [](sqlite3_vtab_cursor* cursor) -> int { return !cursor_of(cursor).piece; },
    .xColumn = give_column,
    .xRowid = [](sqlite3_vtab_cursor*, sqlite3_int64*) { return SQLITE_ERROR; },
};

}  // namespace

void register_piece_module(sqlite3* database, Feed& feed) {
  sqlite3_create_module(database, kPieceModule, &kModule, &feed);
}

}  // namespace filedge::dest
