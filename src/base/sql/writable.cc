#include "base/sql/writable.h"

#include <unistd.h>

#include <cerrno>

#include "base/file.h"

namespace filedge::sql {

void check_file_is_writable(const std::string& path) {
  const std::string folder = parent_folder(path);
  if (::access(folder.c_str(), W_OK | X_OK) != 0) throw FileError("write in the folder", folder, errno);
  if (path_exists(path) && ::access(path.c_str(), W_OK) != 0) throw FileError("write", path, errno);
}

void check_table_is_writable(Connection& connection, const std::string& table, const std::string& schema) {
  const Value obstacle = connection.query_value(
      "SELECT CASE WHEN current_setting('transaction_read_only') = 'on' THEN 'the database is read-only' "
      "WHEN NOT has_table_privilege(to_regclass($1), 'INSERT') THEN current_user || ' may not insert into ' || $1 "
      "WHEN to_regclass($1) IS NULL AND NOT coalesce((SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace "
      "WHERE nspname = coalesce(nullif($2, ''), current_schema())), has_database_privilege(current_database(), "
      "'CREATE')) "
      "THEN current_user || ' may not create ' || $1 END",
      {table, schema});
  if (!obstacle.is_null()) throw Unavailable(obstacle.text() + ".", Unavailable::Retry::kPointless);
}

}  // namespace filedge::sql
