// STATE_DIR/NAME.seen: the identity of every record that has landed, in the order of landing.
//
// It only grows, and the state says how much of it counts. So the two need not change in one step.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "source/fetch/position.h"

namespace filedge::fetch {

// Adds the position's unlisted identities to the list, durably, and gives it a mark for them.
void extend_seen_list(const ApiSource& source, Position& position);

// Throws ConfigError unless the list has all that the position counts on.
void check_seen_list(const ApiSource& source, const Position& position);

// Reads only as far back in the list as the values that it is asked about require.
class Seen {
 public:
  Seen(const ApiSource& source, const Position& position);

  // How many records with this identity have landed. `value` is their cursor value.
  uint32_t count(const Identity& identity, const CursorValue& value);

 private:
  std::string path_;
  std::vector<std::pair<CursorValue, int64_t>> unread_marks_;
  std::vector<Identity> identities_;  // sorted; all that follow the last unread mark
};

}  // namespace filedge::fetch
