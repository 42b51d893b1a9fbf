// Which records are new.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "source/fetch/json_view.h"
#include "source/fetch/seen.h"

namespace filedge::fetch {

// Throws ConfigError for a record that has no usable cursor value.
class Frontier {
 public:
  // `source` must outlive it. `start` has nothing unlisted.
  Frontier(const ApiSource& source, const Position& start);

  // The page's records that have not landed or been admitted before.
  std::vector<JsonView> admit(std::span<const JsonView> page);
  // As if it were on the same page as the record before.
  void admit_landed(JsonView record);

  // The listing is about to be read again from its start.
  void restart();
  // From now on the cursor stays, and only records below it, or equal to one that was met, are admitted.
  void hold_cursor() { is_held_ = true; }

  // Call last.
  Position take_position();
  // Whether a record was held back until another reading shows it as often.
  bool has_doubts() const { return has_doubts_; }
  // Whether the values so far only rose, or only fell.
  bool is_in_order() const { return !has_risen_ || !has_fallen_; }
  // How many records lay below what was asked for.
  int64_t older_count() const { return older_count_; }

 private:
  struct IdentityHash {
    size_t operator()(const Identity& identity) const noexcept {
      size_t hash = 0;
      std::memcpy(&hash, identity.data(), sizeof(hash));
      return hash;
    }
  };
  // Equal records are several if they are met within one scope, and one that was met again if not.
  struct Tally {
    uint32_t admitted = 0;
    uint32_t met = 0;
    uint32_t scope = 0;
    uint32_t first_page = 0;  // in that scope
    uint32_t met_before = 0;  // in the scope before
  };

  std::optional<CursorValue> to_value(const std::optional<std::string>& text) const;
  CursorValue value_of(JsonView record) const;
  bool is_within_bounds(const CursorValue& value);
  Identity identify(JsonView record, const std::vector<std::string>& id_fields) const;
  std::optional<Identity> version_of(JsonView record) const;
  bool is_new(JsonView record, const CursorValue& value);
  void advance(CursorValue value);

  const ApiSource& source_;
  Position position_;
  Seen seen_;
  std::optional<CursorValue> floor_;
  std::optional<CursorValue> asked_from_;
  std::optional<CursorValue> first_cursor_;
  std::optional<CursorValue> cursor_;
  std::optional<CursorValue> after_;
  std::unordered_map<Identity, Tally, IdentityHash> tallies_;
  uint32_t walk_scope_ = 1;
  uint32_t page_scope_ = 1;
  bool is_held_ = false;
  bool has_doubts_ = false;
  std::optional<CursorValue> last_;
  bool has_risen_ = false;
  bool has_fallen_ = false;
  int64_t older_count_ = 0;
};

}  // namespace filedge::fetch
