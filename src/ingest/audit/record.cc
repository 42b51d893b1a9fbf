#include "ingest/audit/record.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace filedge::audit {
namespace {

State parse_state(const std::string& word) {
  for (const State state : {State::kCommitted, State::kPending, State::kProcessing, State::kFailed}) {
    if (word == to_string(state)) return state;
  }
  throw ConfigError("the Audit DB has a record in the unknown state " + quote(word) + ".");
}

// The first of each is stored as NULL.
constexpr std::array kPassedOverWords = {"",         "gone",      "superseded", "undone",
                                         "replaced", "duplicate", "mended",     "dismissed"};
constexpr std::array kCauseWords = {"", "requested", "returned", "repeated"};

template <typename Enum>
Enum parse_word(std::span<const char* const> words, const sql::Value& value) {
  const auto found = std::ranges::find(words, value.text());
  if (found == words.end())
    throw ConfigError("the Audit DB has a record with the unknown mark " + quote(value.text()) + ".");
  return static_cast<Enum>(found - words.begin());
}

sql::Value word_at(std::span<const char* const> words, size_t index) {
  return index == 0 ? sql::Value() : words[index];
}

}  // namespace

sql::Value to_value(PassedOver reason) { return word_at(kPassedOverWords, static_cast<size_t>(reason)); }

sql::Value to_value(delivery::Cause cause) { return word_at(kCauseWords, static_cast<size_t>(cause)); }

PassedOver passed_over_for(delivery::State state) {
  return state == delivery::State::kLoaded ? PassedOver::kNo
                                           : parse_word<PassedOver>(kPassedOverWords, to_string(state));
}

const char* to_string(State state) {
  constexpr const char* kWords[] = {"PENDING", "PROCESSING", "COMMITTED", "FAILED"};
  return kWords[static_cast<int>(state)];
}

std::string Outcome::describe(std::string_view circumstances) const {
  std::string text = count_of(row_count, "row");
  if (erased_count) text += fmt::format(", less {} erased", *erased_count);
  text += circumstances;
  text += checked.describe();
  return row_digest ? text.append(kDigestMark) + *row_digest : text;
}

const char* const kRecordColumns =
    "id, pipeline, content_hash, filename, directory, state, attempt_count, interruption_count, death_count, "
    "generation, file_position, row_count, retry_cap, passed_over, cause, follows, coalesce(delivered_path, filename), "
    "quarantine_path, same_as, checks_waived";

Record read_record(const sql::Row& row) {
  return {.id = row[0].integer(),
          .pipeline = row[1].text(),
          .hash = row[2].text(),
          .filename = row[3].text(),
          .directory = row[4].text(),
          .path = row[16].text(),
          .state = parse_state(row[5].text()),
          .attempt_count = row[6].integer(),
          .interruption_count = row[7].integer(),
          .death_count = row[8].integer(),
          .generation = row[9].integer(),
          // Python Filedge's records have no position. Their ids are in order, and below any position of ours.
          .position = row[10].optional_integer().value_or(row[0].integer()),
          .row_count = row[11].optional_integer(),
          .retry_cap = row[12].optional_integer(),
          .passed_over = parse_word<PassedOver>(kPassedOverWords, row[13]),
          .cause = parse_word<delivery::Cause>(kCauseWords, row[14]),
          .quarantine_path = row[17].optional_text(),
          .follows = row[15].text(),
          .same_as = row[18].text(),
          .waives_checks = !row[19].is_null()};
}

const std::string& current_actor() {
  static const std::string actor = [] {
    const passwd* user = ::getpwuid(::geteuid());
    char host[256] = {};
    ::gethostname(host, sizeof host - 1);
    return storable((user ? user->pw_name : std::to_string(::geteuid())) + "@" + host);
  }();
  return actor;
}

}  // namespace filedge::audit
