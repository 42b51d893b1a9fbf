// Finding and creating a table's KeyTable.
#pragma once

#include "dest/sql/row_writer.h"

namespace filedge::dest {

std::optional<KeyTable> find_key_table(Engine& engine, const Head& head);

// Throws ConfigError if the write mode needs one row for each key, and the table has more.
void check_keys_are_unique(const SqlTable& table);

// These two belong inside a transaction. The first also creates the index on the keys.
void create_key_table(const SqlTable& table);
void drop_key_tables(Engine& engine);

}  // namespace filedge::dest
