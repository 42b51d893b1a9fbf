// The part of DuckDB's stable C interface that we use (https://duckdb.org/docs/stable/clients/c/api). The library is
// slow to start, so its functions are looked up on first use, and not linked.
#pragma once

#include <arrow/c/abi.h>

#include <cstdint>
#include <type_traits>

namespace filedge::dest::duckdb {

using Database = struct DatabaseObject*;
using Connection = struct ConnectionObject*;
using Config = struct ConfigObject*;
using Statement = struct StatementObject*;
using Chunk = struct ChunkObject*;
using Vector = struct VectorObject*;
using Index = uint64_t;

enum class State : int { kSuccess, kError };
enum class Type : int { kInteger = 4, kBigInt = 5, kVarchar = 17 };

struct Result {
  void* opaque[6];
};

struct Text {
  uint64_t opaque[2];
};

// Throws Unavailable.
void* find_function(const char* name);

// Each member is the library's function duckdb_NAME.
struct Functions {
#define DUCKDB_FUNCTION(NAME, ...)       \
  std::add_pointer_t<__VA_ARGS__> NAME = \
      reinterpret_cast<std::add_pointer_t<__VA_ARGS__>>(find_function("duckdb_" #NAME))
  DUCKDB_FUNCTION(create_config, State(Config*));
  DUCKDB_FUNCTION(set_config, State(Config, const char* name, const char* value));
  DUCKDB_FUNCTION(destroy_config, void(Config*));
  DUCKDB_FUNCTION(open_ext, State(const char* path, Database*, Config, char** error));
  DUCKDB_FUNCTION(free, void(void*));
  DUCKDB_FUNCTION(close, void(Database*));
  DUCKDB_FUNCTION(connect, State(Database, Connection*));
  DUCKDB_FUNCTION(disconnect, void(Connection*));
  DUCKDB_FUNCTION(arrow_scan, State(Connection, const char* view, ArrowArrayStream*));
  DUCKDB_FUNCTION(prepare, State(Connection, const char* query, Statement*));
  DUCKDB_FUNCTION(prepare_error, const char*(Statement));
  DUCKDB_FUNCTION(destroy_prepare, void(Statement*));
  DUCKDB_FUNCTION(bind_null, State(Statement, Index));
  DUCKDB_FUNCTION(bind_int64, State(Statement, Index, int64_t));
  DUCKDB_FUNCTION(bind_varchar_length, State(Statement, Index, const char*, Index length));
  DUCKDB_FUNCTION(execute_prepared, State(Statement, Result*));
  DUCKDB_FUNCTION(execute_prepared_streaming, State(Statement, Result*));
  DUCKDB_FUNCTION(result_error, const char*(Result*));
  DUCKDB_FUNCTION(rows_changed, Index(Result*));
  DUCKDB_FUNCTION(column_count, Index(Result*));
  DUCKDB_FUNCTION(column_type, Type(Result*, Index));
  DUCKDB_FUNCTION(destroy_result, void(Result*));
  DUCKDB_FUNCTION(fetch_chunk, Chunk(Result));
  DUCKDB_FUNCTION(data_chunk_get_size, Index(Chunk));
  DUCKDB_FUNCTION(data_chunk_get_vector, Vector(Chunk, Index));
  DUCKDB_FUNCTION(destroy_data_chunk, void(Chunk*));
  DUCKDB_FUNCTION(vector_get_data, void*(Vector));
  DUCKDB_FUNCTION(vector_get_validity, uint64_t*(Vector));
  DUCKDB_FUNCTION(string_t_data, const char*(Text*));
  DUCKDB_FUNCTION(string_t_length, uint32_t(Text));
#undef DUCKDB_FUNCTION
};

}  // namespace filedge::dest::duckdb
