#include "format/ndjson/json_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <unordered_set>

#include "format/limits.h"
#include "format/ndjson/json_text.h"

namespace filedge::format {
namespace {

namespace json = simdjson::ondemand;

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

// simdjson's tokens run up to the next one.
std::string_view without_trailing_space(std::string_view token) {
  while (!token.empty() &&
         (token.back() == ' ' || token.back() == '\t' || token.back() == '\n' || token.back() == '\r')) {
    token.remove_suffix(1);
  }
  return token;
}

// Added to the rank of a key that matches loosely, and of those inside it.
constexpr size_t kLooseRank = 2 * kMostJsonDepth;

// Records mostly repeat their keys in one order, so each place remembers the key last seen there.
struct KnownKey {
  std::string raw;
  std::optional<KeyPaths::Match> match;
  bool is_set = false;
};

}  // namespace

// simdjson checks only what it is asked for, so this visits every value.
class JsonParser::Walker {
 public:
  JsonFlaw check_value(std::string_view text) {
    // In brackets, since simdjson treats a scalar at the root differently.
    scratch_.assign("[").append(text).append("]").append(kPadding, ' ');
    json::document document;
    json::array array;
    if (!start({scratch_.data(), text.size() + 2}, document) || failed(document.get_array().get(array))) return flaw_;
    size_t count = 0;
    for (auto item : array) {
      json::value value;
      if (failed(item.get(value)) || !check(value, 0)) return flaw_;
      ++count;
    }
    return count == 1 && document.at_end() && non_finite.empty() ? JsonFlaw::kNone : JsonFlaw::kInvalid;
  }

  JsonFlaw read_record(std::string_view line, KeyPaths& paths, CellBlock& block) {
    paths_ = &paths;
    block_ = &block;
    found.resize(paths.paths().size());
    known_keys_.resize(found.size() + 1);
    for (Found& entry : found) entry = {.cell = Cell::absent()};

    json::object object;
    if (!start(line, document_)) return flaw_;
    if (const auto error = document_.get_object().get(object)) {
      return error == simdjson::INCORRECT_TYPE ? JsonFlaw::kNotAnObject : JsonFlaw::kInvalid;
    }
    has_doubts_ = false;
    if (!read_object(object, std::nullopt, 1, 1)) return flaw_;
    if (!document_.at_end()) return JsonFlaw::kInvalid;
    if (!has_doubts_) return JsonFlaw::kNone;
    flawed_path = std::ranges::find(found, true, &Found::is_doubtful) - found.begin();
    return flawed_path == found.size() ? JsonFlaw::kNone : JsonFlaw::kDoubtfulKey;
  }

  void for_each_key(std::string_view line, const std::function<void(std::string_view)>& visit) {
    json::object object;
    if (!start(line, document_) || failed(document_.get_object().get(object))) return;
    for (auto field : object) {
      std::string_view key;
      if (failed(field.unescaped_key(true).get(key))) return;
      visit(key);
    }
  }

  std::optional<std::string_view> unescape(std::string_view token, bool allow_halves) {
    reserve(1);
    unescaped_.reserve(token.size());
    auto* out = reinterpret_cast<uint8_t*>(unescaped_.data());
    const json::raw_json_string raw(reinterpret_cast<const uint8_t*>(&token[1]));
    std::string_view text;
    return parser_.unescape(raw, out, allow_halves).get(text) == simdjson::SUCCESS ? std::optional(text) : std::nullopt;
  }

  std::vector<Found> found;
  std::vector<Scalar> scalars;
  std::vector<std::string_view> non_finite;
  size_t flawed_path = 0;

 private:
  void reserve(size_t bytes) {
    if (bytes <= parser_.capacity()) return;
    if (parser_.allocate(bytes + 4'096, kMostJsonDepth + 8) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  bool start(std::string_view text, json::document& document) {
    has_escapes_ = text.find('\\') != std::string_view::npos;
    lists_scalars_ = text.size() <= kLongestListedRecord;
    scalars.clear();
    non_finite.clear();
    reserve(text.size());
    return !failed(parser_.iterate(text.data(), text.size(), text.size() + kPadding).get(document));
  }

  bool failed(simdjson::error_code error) {
    if (error == simdjson::SUCCESS) return false;
    flaw_ = error == simdjson::UTF8_ERROR ? JsonFlaw::kNotUtf8 : JsonFlaw::kInvalid;
    return true;
  }

  bool fail(JsonFlaw flaw) {
    flaw_ = flaw;
    return false;
  }

  bool is_escaped(std::string_view raw) const { return has_escapes_ && raw.find('\\') != std::string_view::npos; }

  // `depth` counts the objects and arrays around the value.
  bool check(json::value& value, size_t depth) {
    const std::string_view token = value.raw_json_token();
    if (token[0] != '{' && token[0] != '[') {
      Cell unused;
      return read_scalar(value, token, std::nullopt, unused);
    }
    if (depth >= kMostJsonDepth) return fail(JsonFlaw::kTooDeep);
    return token[0] == '{' ? check_object(value, depth + 1) : check_array(value, depth + 1);
  }

  bool check_object(json::value& value, size_t depth) {
    json::object object;
    if (failed(value.get_object().get(object))) return false;
    for (auto entry : object) {
      json::field field;
      if (failed(std::move(entry).get(field))) return false;
      if (is_escaped(field.escaped_key()) && failed(field.unescaped_key(true).error())) return false;
      if (!check(field.value(), depth)) return false;
    }
    return true;
  }

  bool check_array(json::value& value, size_t depth) {
    json::array array;
    if (failed(value.get_array().get(array))) return false;
    for (auto entry : array) {
      json::value item;
      if (failed(entry.get(item)) || !check(item, depth)) return false;
    }
    return true;
  }

  // `path` is set if `cell` is wanted.
  bool read_scalar(json::value& value, std::string_view token, std::optional<size_t> path, Cell& cell) {
    token = without_trailing_space(token);
    if (lists_scalars_) scalars.push_back({token, path});
    if (token[0] == '"') {
      if (failed(value.get_raw_json_string().error())) return false;
      if (is_escaped(token)) return read_escaped(token, path.has_value(), cell);
      cell = Cell::of_text({token.data() + 1, token.size() - 2}, CellKind::kJsonString);
      return true;
    }
    if (token == "null") {
      cell = Cell::null();
    } else if (token == "true" || token == "false") {
      cell = Cell::of_integer(token[0] == 't' ? 1 : 0, CellKind::kBoolean);
    } else {
      cell = Cell::of_text(token, CellKind::kNumber);
      const char* end = &token.back() + 1;
      if (pass_json_number(&token.front(), end) == end) return true;
      if (token != "NaN" && token != "Infinity" && token != "-Infinity") return fail(JsonFlaw::kInvalid);
      non_finite.push_back(token);
      cell.kind = CellKind::kError;
    }
    return true;
  }

  // Half of a surrogate pair is valid JSON, but not text.
  bool read_escaped(std::string_view token, bool wanted, Cell& cell) {
    const auto text = unescape(token, !wanted);
    if (!text) return fail(unescape(token, true) ? JsonFlaw::kHalfCharacter : JsonFlaw::kInvalid);
    if (wanted) cell = Cell::of_text(block_->keep(*text), CellKind::kJsonString);
    return true;
  }

  bool read_object(json::object& object, std::optional<size_t> parent, size_t depth, size_t rank) {
    std::vector<KnownKey>& known = known_keys_[parent ? *parent + 1 : 0];
    size_t place = 0;
    for (auto entry : object) {
      json::field field;
      if (failed(std::move(entry).get(field))) return false;
      if (place == known.size()) known.emplace_back();
      KnownKey& key = known[place];
      if (place < kMostColumns) ++place;
      const std::string_view raw = field.escaped_key();
      if ((key.raw != raw || !key.is_set) && !learn_key(field, raw, parent, key)) return false;
      if (!(key.match ? read_value(field.value(), *key.match, depth, rank) : check(field.value(), depth))) return false;
    }
    return true;
  }

  bool learn_key(json::field& field, std::string_view raw, std::optional<size_t> parent, KnownKey& key) {
    std::string_view text = raw;
    if (is_escaped(raw) && failed(field.unescaped_key(true).get(text))) return false;
    name_.clear();
    if (parent) name_.append(paths_->paths()[*parent].name).append(".");
    name_ += text;
    key.raw = raw;
    key.is_set = true;
    key.match = paths_->find(name_);
    const bool is_undeclared = !key.match && !(parent && paths_->paths()[*parent].is_inside_source);
    if (is_undeclared && noted_keys_.insert(name_).second) paths_->note_undeclared(name_);
    return true;
  }

  // Of two ways to one path, the exact one wins, and then the one through fewer objects: "a.b" over "a", then "b".
  bool read_value(json::value& value, KeyPaths::Match match, size_t depth, size_t rank) {
    const size_t index = match.path;
    Found& entry = found[index];
    const KeyPaths::Path& path = paths_->paths()[index];
    flawed_path = index;
    if (match.is_loose) rank += kLooseRank;
    if (entry.rank == rank && rank < kLooseRank) return fail(JsonFlaw::kRepeatedKey);
    const bool wins = entry.rank == 0 || rank < entry.rank;
    if (wins || entry.rank == rank) has_doubts_ |= entry.is_doubtful = !wins || match.is_doubtful;
    if (wins) entry.rank = rank;
    Cell outranked;
    Cell& cell = wins ? entry.cell : outranked;

    const std::string_view token = value.raw_json_token();
    if (token[0] != '{' && token[0] != '[') {
      return read_scalar(value, token, wins && path.is_source ? std::optional(index) : std::nullopt, cell);
    }
    const size_t known_non_finite = non_finite.size();
    if (token[0] == '{' && path.has_children && depth < kMostJsonDepth) {
      json::object object;
      if (failed(value.get_object().get(object)) || !read_object(object, index, depth + 1, rank + 1)) return false;
    } else if (!check(value, depth)) {
      return false;
    }
    if (!path.is_source) return true;
    if (non_finite.size() > known_non_finite) return fail(JsonFlaw::kInvalid);
    const char* end = nullptr;
    if (failed(document_.current_location().get(end))) return false;
    scratch_.clear();
    append_compact_json({&token.front(), end}, scratch_);
    cell = Cell::of_text(block_->keep(scratch_), CellKind::kJson);
    if (wins) entry.token = {&token.front(), end};
    return true;
  }

  json::parser parser_;
  json::document document_;
  KeyPaths* paths_ = nullptr;
  CellBlock* block_ = nullptr;
  std::vector<std::vector<KnownKey>> known_keys_;  // for the record, then for each path
  std::unordered_set<std::string> noted_keys_;
  std::string name_;
  std::string scratch_;
  Buffer unescaped_;
  bool has_escapes_ = false;
  bool has_doubts_ = false;
  bool lists_scalars_ = false;
  JsonFlaw flaw_ = JsonFlaw::kNone;
};

JsonParser::JsonParser() : walker_(std::make_unique<Walker>()) {}
JsonParser::~JsonParser() = default;

JsonFlaw JsonParser::check_value(std::string_view text) { return walker_->check_value(text); }

JsonFlaw JsonParser::read_record(std::string_view line, KeyPaths& paths, CellBlock& block) {
  return walker_->read_record(line, paths, block);
}

const std::vector<JsonParser::Found>& JsonParser::found() const { return walker_->found; }
const std::vector<JsonParser::Scalar>& JsonParser::scalars() const { return walker_->scalars; }
std::optional<std::string_view> JsonParser::unescape(std::string_view token) { return walker_->unescape(token, false); }
size_t JsonParser::flawed_path() const { return walker_->flawed_path; }
const std::vector<std::string_view>& JsonParser::non_finite_tokens() const { return walker_->non_finite; }

size_t JsonParser::first_found(const std::vector<size_t>& paths) const {
  return *std::find_if(paths.begin(), paths.end() - 1, [&](size_t path) { return walker_->found[path].rank != 0; });
}

void JsonParser::for_each_key(std::string_view line, const std::function<void(std::string_view)>& visit) {
  walker_->for_each_key(line, visit);
}

}  // namespace filedge::format
