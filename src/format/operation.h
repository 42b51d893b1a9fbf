// What a row asks of a table that has keys. The numbers go into staged rows.
#pragma once

#include <cstdint>

namespace filedge::format {

enum class Operation : uint8_t {
  kInsert,
  kUpdate,
  kDelete,
  kKeep,      // the table keeps what it has: for a key whose row is bad, or a message that is no change
  kTruncate,  // all that came before it in its topic goes
  // No File has the rest; see dest/protocol/mirror.h.
  kAmend,      // new text for a row that otherwise stays
  kIncomplete  // it lacks a value that no known change has
};

}  // namespace filedge::format
