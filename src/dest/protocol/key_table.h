// The side table of a mode with keys: what the table's rows do not show about a key. Under CDC it has the tombstones,
// and under upsert and replace the marks of overwrite.h. A row has the key, any sequence, and a File's position.
#pragma once

#include <string>
#include <string_view>

#include "base/sql/connection.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::dest {

struct KeyTable {
  std::string name;       // as SQL
  std::string signature;  // the mode, keys and sequence that it is for
};

// A name for an index or a side table that is unique to the destination table and short enough for any database.
std::string derived_name(const std::string& table_key, std::string_view purpose);

// Empty for a mode without keys.
std::string key_signature(const pipeline::Pipeline& pipeline);
// For its derived_name.
const char* purpose_of_key_table(const std::string& signature);
// Throws ConfigError unless it has the pipeline's signature.
void guard_key_table(const pipeline::Pipeline& pipeline, const KeyTable& table);

// For a database that keeps dates and decimals as text. Throws ConfigError if a key of that signature would now be
// spelled in another way, and so no longer match.
void guard_spelling_of_keys(const pipeline::Pipeline& pipeline, const std::string& signature);

// Whether the table may have only one row for each key.
bool has_unique_keys(const pipeline::Pipeline& pipeline);
// Whether an erasure by these columns keeps all rows of their keys out of earlier Files. The marks of those keys then
// go too, for they may be the very values.
bool erases_whole_keys(const pipeline::Pipeline& pipeline, const std::vector<size_t>& columns);
// Throws ConfigError if the table has several rows for any keys; `count` is how many such keys.
void refuse_repeated_keys(const pipeline::Pipeline& pipeline, int64_t count);
// For a result row of: the last of two tied rows' number, the other's, and the key's values.
DataError tie_error(const pipeline::Pipeline& pipeline, const sql::Row& tie);

}  // namespace filedge::dest
