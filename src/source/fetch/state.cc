#include "source/fetch/state.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time.h"
#include "source/fetch/seen.h"

namespace filedge::fetch {
namespace {

constexpr int kVersion = 2;
constexpr const char* kSuffix = ".cursor.json";

ConfigError damaged(const std::string& path) {
  return {{path},
          R"(this state is damaged. Restore it, or replace it with {"cursor": "VALUE"} to fetch what follows )"
          "that value."};
}

std::optional<std::string> text_or_nothing(const Json& value) {
  if (value.is_null()) return std::nullopt;
  return value.is_number() ? value.dump() : value.get<std::string>();
}

Json to_json(const Position& position) {
  Json marks = Json::object();
  for (const Mark& mark : position.marks) marks[mark.cursor] = mark.count;
  return {{"cursor", json_or_null(position.cursor)},
          {"after", json_or_null(position.after)},
          {"floor", json_or_null(position.floor)},
          {"read_until", position.read_until ? Json(format_timestamp(*position.read_until)) : Json()},
          {"seen_counts", std::move(marks)}};
}

// Version 1 kept the identities of the records at the cursor, and of no others.
void read_version_1(const Json& value, const std::string& path, Position& position) {
  position.floor = position.after;
  for (const auto& digits : value.at("seen").get<std::vector<std::string>>()) {
    if (digits.size() != 2 * sizeof(Identity) || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
      throw damaged(path);
    }
    position.unlisted.push_back(identity_from_hex(digits));
  }
}

Position position_in(const Json& value, int64_t version, const std::string& path) {
  Position position{text_or_nothing(value.at("cursor")), text_or_nothing(value.at("after"))};
  if (version == 1) {
    read_version_1(value, path, position);
  } else {
    position.floor = text_or_nothing(value.at("floor"));
    position.read_until = parse_timestamp(text_or_nothing(value.at("read_until")).value_or(""));
    for (const auto& [cursor, count] : value.at("seen_counts").items()) {
      position.marks.push_back({cursor, count.get<int64_t>()});
      if (position.listed_count() <= 0) throw damaged(path);
    }
    // A tool that rewrote the file may have put the keys in another order.
    std::ranges::sort(position.marks, {}, &Mark::count);
  }
  if (!position.cursor && (position.after || !position.unlisted.empty())) throw damaged(path);
  return position;
}

Intent intent_in(const Json& value, int64_t version, const std::string& path) {
  return {.name = {value.at("stem").get<std::string>(), value.at("extension").get<std::string>()},
          .hash = value.at("sha256").get<std::string>(),
          .record_count = value.at("record_count").get<int64_t>(),
          .sidecar = value.at("manifest").get<std::string>(),
          .position = position_in(value.at("position"), version, path)};
}

// What was recorded under other settings does not carry over.
void check_settings(const Json& root, const ApiSource& source, const std::string& path, State& state) {
  const std::string field = root.at("cursor_field").get<std::string>();
  if (field != source.cursor.field) {
    throw ConfigError({path}, fmt::format(R"(this cursor is a value of {}, but cursor.field is now {}. Change that )"
                                          R"(back, or replace this file with {{"cursor": "VALUE"}}.)",
                                          quote(field), quote(source.cursor.field)));
  }
  if (root.at("id_field").get<std::vector<std::string>>() == source.id_fields) return;
  log::warning("fetch.id_field_changed", "id_field has changed, so every record up to the cursor counts as landed.");
  state.is_as_stored = false;
  state.position = Position::past(state.position.cursor);
  if (state.intent) state.intent->position = Position::past(state.intent->position.cursor);
}

State interpret(const Json& root, const ApiSource& source, const std::string& path) {
  if (root.contains("version")) refuse_later_format("this state", root.at("version"), kVersion, {path});
  const std::optional<std::string> cursor = text_or_nothing(root.at("cursor"));
  if (!root.contains("version")) return {State::Origin::kBareCursor, Position::past(cursor)};

  const auto version = root.at("version").get<int64_t>();
  State state{.origin = State::Origin::kOurs,
              .position = position_in(root.at("position"), version, path),
              .is_as_stored = version == kVersion};
  if (root.contains("intent")) state.intent = intent_in(root.at("intent"), version, path);
  check_settings(root, source, path, state);
  if (cursor != state.position.cursor) {  // moved by hand
    state.position = Position::past(cursor);
    state.is_as_stored = false;
  }
  check_seen_list(source, state.intent ? state.intent->position : state.position);
  return state;
}

}  // namespace

std::string state_path(const ApiSource& source) { return source.state_path(kSuffix); }
std::string pending_path(const ApiSource& source) { return source.state_path(".pending.tmp"); }

State read_state(const ApiSource& source) {
  // Python Filedge does not escape the name.
  for (const std::string& path : {state_path(source), join_path(source.state_dir, source.name + kSuffix)}) {
    if (!path_exists(path)) continue;
    try {
      return interpret(Json::parse(File::open(path).read_up_to(std::numeric_limits<size_t>::max())), source, path);
    } catch (const Json::exception&) {
      throw damaged(path);
    }
  }
  return {};
}

void write_state(const ApiSource& source, Position& position, Intent* intent) {
  extend_seen_list(source, position);
  if (intent != nullptr) extend_seen_list(source, intent->position);
  Json root = {{"version", kVersion},
               {"cursor", json_or_null(position.cursor)},
               {"updated_at", format_timestamp(now_micros())},
               {"cursor_field", source.cursor.field},
               {"id_field", source.id_fields},
               {"position", to_json(position)}};
  if (intent != nullptr) {
    root["intent"] = {{"stem", intent->name.stem},   {"extension", intent->name.extension},
                      {"sha256", intent->hash},      {"record_count", intent->record_count},
                      {"manifest", intent->sidecar}, {"position", to_json(intent->position)}};
  }
  replace_file(state_path(source), dump_json(root, 2) + "\n");
}

}  // namespace filedge::fetch
