// Shows an Insertion's rows to SQLite as a virtual table, so that one INSERT … SELECT writes them all
// and no value is bound or copied on the way.
#pragma once

#include <exception>

#include "dest/sql/engine.h"

struct sqlite3;

namespace filedge::dest {

// Its one argument is the number of columns. A table of it can be read once per Feed.
constexpr const char* kPieceModule = "filedge_pieces";

struct Feed {
  const Insertion* insertion = nullptr;
  std::exception_ptr failure;  // what the rows threw; SQLite saw only an error code
};

// `feed` must outlive the connection.
void register_piece_module(sqlite3* database, Feed& feed);

}  // namespace filedge::dest
