#include "source/fetch/frontier.h"

#include <fmt/format.h>

#include "base/sha256.h"
#include "base/text.h"

namespace filedge::fetch {

Frontier::Frontier(const ApiSource& source, const Position& start)
    : source_(source),
      position_(start),
      seen_(source, start),
      floor_(to_value(start.floor)),
      asked_from_(to_value(value_to_ask_from(source, start))),
      first_cursor_(to_value(start.cursor)),
      cursor_(first_cursor_),
      after_(to_value(start.after)) {}

std::optional<CursorValue> Frontier::to_value(const std::optional<std::string>& text) const {
  return text ? std::optional(CursorValue(*text, source_.cursor.type)) : std::nullopt;
}

CursorValue Frontier::value_of(JsonView record) const {
  const std::string& field = source_.cursor.field;
  const auto found = record.find(field);
  if (auto text = found ? found->scalar() : std::nullopt) return {std::move(*text), source_.cursor.type};
  std::vector<std::string> keys;
  record.for_each_member([&](const std::string& key, JsonView /*value*/) { keys.push_back(key); });
  throw ConfigError(fmt::format(
      "a record has no text or number at {}, so nothing tells whether it is new. Set cursor.field to a field that "
      "every record has.{}",
      quote(field), found ? "" : did_you_mean(field, keys)));
}

bool Frontier::is_within_bounds(const CursorValue& value) {
  if (is_held_) return value > floor_ && value <= cursor_;
  has_risen_ |= last_ && value > *last_;
  has_fallen_ |= last_ && value < *last_;
  last_ = value;
  older_count_ += value < asked_from_ ? 1 : 0;
  return value > floor_;
}

Identity Frontier::identify(JsonView record, const std::vector<std::string>& id_fields) const {
  std::string text;
  bool has_any = false;
  for (const std::string& field : id_fields) {
    const JsonView value = record.find(field).value_or(JsonView("null"));
    has_any |= !value.is_null();
    value.append_canonical(text);
  }
  (has_any ? *record.find(source_.cursor.field) : record).append_canonical(text);
  return identity_from_hex(sha256_hex(text));
}

// Its id and cursor value, where its contents tell only changes within one tick apart.
std::optional<Identity> Frontier::version_of(JsonView record) const {
  if (!source_.follows_changes || !has_id(source_, record)) return std::nullopt;
  return identify(record, {"id"});
}

bool Frontier::is_new(JsonView record, const CursorValue& value) {
  // Once its tick is past, what differs in a record is no change of its own, but a count of views or a signed URL.
  const std::optional<Identity> version = version_of(record);
  if (version && value < first_cursor_ && seen_.count(*version, value) > 0) return false;

  const Identity identity = identify(record, source_.id_fields);
  if (is_held_ && value == cursor_ && !tallies_.contains(identity)) return false;
  const auto [entry, is_first] = tallies_.try_emplace(identity);
  Tally& tally = entry->second;
  if (is_first) tally.admitted = seen_.count(identity, value);
  // A record with an id that comes again on a later page was pushed there by an arrival.
  const uint32_t scope = has_id(source_, record) ? page_scope_ : walk_scope_;
  if (std::exchange(tally.scope, scope) != scope) {
    tally.met_before = std::exchange(tally.met, 0);
    tally.first_page = page_scope_;
  }
  if (++tally.met <= tally.admitted) return false;
  // One without an id may have been pushed too, but hardly in two readings.
  if (tally.first_page != page_scope_ && tally.met > tally.met_before) {
    has_doubts_ = true;
    return false;
  }
  ++tally.admitted;
  position_.unlisted.push_back(identity);
  if (version) position_.unlisted.push_back(*version);
  return true;
}

void Frontier::advance(CursorValue value) {
  if (value > cursor_) {
    after_ = std::exchange(cursor_, std::move(value));
  } else if (value < cursor_ && value > after_) {
    after_ = std::move(value);
  }
}

std::vector<JsonView> Frontier::admit(std::span<const JsonView> page) {
  ++page_scope_;
  std::vector<JsonView> admitted;
  for (const JsonView& record : page) {
    CursorValue value = value_of(record);
    if (!is_within_bounds(value) || !is_new(record, value)) continue;
    advance(std::move(value));
    admitted.push_back(record);
  }
  return admitted;
}

void Frontier::admit_landed(JsonView record) {
  CursorValue value = value_of(record);
  if (is_within_bounds(value) && is_new(record, value)) advance(std::move(value));
}

void Frontier::restart() { walk_scope_ = ++page_scope_; }

Position Frontier::take_position() {
  if (cursor_) position_.cursor = cursor_->text();
  if (after_) position_.after = after_->text();
  const bool has_no_ties = source_.id_fields == std::vector{source_.cursor.field};
  if (has_no_ties) position_.after = position_.cursor;
  return std::move(position_);
}

}  // namespace filedge::fetch
