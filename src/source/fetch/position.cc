#include "source/fetch/position.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "base/time.h"
#include "source/fetch/urls.h"

namespace filedge::fetch {
namespace {

constexpr int64_t kDefaultLookbackSeconds = 300;

// How far below the cursor a record may still appear.
int64_t seconds_to_look_back(const ApiSource& source, const Position& position) {
  const std::optional<int64_t> time = time_of(source, position);
  if (!time) return source.lookback_seconds.value_or(0);
  // A record dated in the future takes the cursor past others that are yet to come.
  const int64_t ahead = std::max<int64_t>(*time - position.read_until.value_or(*time), 0);
  return source.lookback_seconds.value_or(kDefaultLookbackSeconds) + (ahead + kMicrosPerSecond - 1) / kMicrosPerSecond;
}

// Where the source's own `query` or `url` says to begin, if that compares with the cursor.
std::optional<CursorValue> start_in_query(const ApiSource& source, const CursorValue& cursor) {
  const auto text = parameter_in(with_parameters(source.url, source.query), source.cursor.param);
  if (!text) return std::nullopt;
  try {
    CursorValue start(*text, source.cursor.type);
    return start < cursor ? std::optional(std::move(start)) : std::nullopt;
  } catch (const ConfigError&) {
    return std::nullopt;
  }
}

}  // namespace

Identity identity_from_hex(std::string_view digits) {
  Identity identity{};
  for (unsigned char& byte : identity) {
    const std::string_view pair = digits.substr(0, 2);
    std::from_chars(pair.data(), pair.data() + pair.size(), byte, 16);
    digits.remove_prefix(pair.size());
  }
  return identity;
}

std::optional<int64_t> time_of(const ApiSource& source, const Position& position) {
  // An id may happen to look like a Unix time.
  if (!position.cursor || ascii_lower(source.cursor.field).ends_with("id")) return std::nullopt;
  return CursorValue(*position.cursor, source.cursor.type).instant();
}

std::optional<std::string> value_to_ask_from(const ApiSource& source, const Position& position) {
  if (source.cursor.param.empty() || !position.cursor || !position.after) return std::nullopt;
  const CursorValue cursor(*position.cursor, source.cursor.type);
  const CursorValue after(*position.after, source.cursor.type);
  CursorValue from = cursor.earlier_by(seconds_to_look_back(source, position));
  if (position.floor) from = std::max(from, CursorValue(*position.floor, source.cursor.type));
  if (const auto start = start_in_query(source, cursor)) from = std::max(from, *start);
  return std::min(after, from).text();
}

}  // namespace filedge::fetch
