// How far a source has been read.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "source/fetch/source.h"

namespace filedge::fetch {

// The start of a hash of what tells a record from others, which takes in its cursor value.
using Identity = std::array<unsigned char, 16>;

// From the first 32 of some hexadecimal digits.
Identity identity_from_hex(std::string_view digits);

// When the cursor stood here, the list of seen records was this long.
struct Mark {
  std::string cursor;
  int64_t count = 0;
};

// Every record at or below `floor` counts as landed. Above it, exactly those have that are in the list of seen records,
// as far as the last mark, or in `unlisted`.
struct Position {
  std::optional<std::string> cursor;  // the highest value that landed
  // The second highest. Asking for what follows it brings every record that shares the highest, whether the API's
  // filter is inclusive or not.
  std::optional<std::string> after;
  std::optional<std::string> floor;
  // For a time cursor: the instant up to which the source has been read, if that is known.
  std::optional<int64_t> read_until;
  std::vector<Mark> marks;         // the latest few, oldest first
  std::vector<Identity> unlisted;  // one for each record, even if equal

  int64_t listed_count() const { return marks.empty() ? 0 : marks.back().count; }

  // For when nothing is known of the records up to `cursor`: all count as landed.
  static Position past(const std::optional<std::string>& cursor) { return {cursor, cursor, cursor}; }
};

// The cursor as an instant, if it is one.
std::optional<int64_t> time_of(const ApiSource& source, const Position& position);

// What to send as the cursor's parameter; nothing to ask for the whole listing.
std::optional<std::string> value_to_ask_from(const ApiSource& source, const Position& position);

}  // namespace filedge::fetch
