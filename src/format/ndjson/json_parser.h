// Checks all of a JSON text, and picks out the wanted keys. The one user of simdjson, which is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "format/cell_block.h"
#include "format/ndjson/key_paths.h"

namespace filedge::format {

enum class JsonFlaw { kNone, kInvalid, kNotUtf8, kNotAnObject, kTooDeep, kRepeatedKey, kDoubtfulKey, kHalfCharacter };

// For one thread.
class JsonParser {
 public:
  // What the last record held for one of the KeyPaths.
  struct Found {
    Cell cell;
    std::string_view token;  // of an object or an array, in the line
    size_t rank = 0;         // of the key that gave it, the lower the better; 0 if the record lacks it
    bool is_doubtful = false;
  };

  // A string, number, boolean or null of the last record, and the path whose value it is.
  struct Scalar {
    std::string_view token;
    std::optional<size_t> path;
  };

  JsonParser();
  ~JsonParser();

  // Whether `text` is one JSON value.
  JsonFlaw check_value(std::string_view text);

  // `line` must be padded. Cells point into it, or are kept by `block`. `paths` is the same in every call.
  JsonFlaw read_record(std::string_view line, KeyPaths& paths, CellBlock& block);
  const std::vector<Found>& found() const;
  // Of a column's paths, the first that the record has, or else the last.
  size_t first_found(const std::vector<size_t>& paths) const;
  // In their order. Only for a record of no more than kLongestListedRecord bytes.
  const std::vector<Scalar>& scalars() const;
  static constexpr size_t kLongestListedRecord = 64 << 10;
  // NaN and the infinities, which Python writes. In a record they are valid, but not in a wanted object or array.
  // A wanted one is a Cell of kind kError.
  const std::vector<std::string_view>& non_finite_tokens() const;
  // After kRepeatedKey, kDoubtfulKey or kHalfCharacter.
  size_t flawed_path() const;

  // The text of a padded string, given with its quotes, until the next call. Nothing for a bad escape.
  std::optional<std::string_view> unescape(std::string_view token);

  // The keys of the object in `line`, which must be padded, as far as they can be read.
  void for_each_key(std::string_view line, const std::function<void(std::string_view)>& visit);

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

}  // namespace filedge::format
