// One entry of `columns:`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace filedge::pipeline {

enum class TypeId { kString, kInteger, kFloat, kDecimal, kBoolean, kDate, kTimestamp, kJson };

struct ColumnType {
  TypeId id = TypeId::kString;
  int precision = 0;  // decimal only
  int scale = 0;      // decimal only

  bool is_text() const { return id == TypeId::kString || id == TypeId::kJson; }
  // As written in pipeline.yaml.
  std::string to_string() const;
  bool operator==(const ColumnType&) const = default;
};

enum class EpochUnit { kSeconds, kMilliseconds, kMicroseconds, kNanoseconds, kDays };
// What 5% loads as: 0.05 or 5.
enum class Percent { kRefuse, kFraction, kNumber };
enum class Rounding { kRefuse, kHalfEven, kHalfUp };

// Where a key is kept: env:NAME or secrets:/PATH.
struct KeyReference {
  std::string reference;
  Location location;
};

// A value that the File's records do not hold.
struct Supplied {
  enum class From { kPath, kLine, kMember, kSheet, kConstant, kEnvelope };

  From from = From::kConstant;
  std::optional<std::string> pattern;  // its first group is the value; without one, all of the name is
  std::string constant;
};

// How a mainframe writes a number: without its point, or with its sign in a digit.
struct Coding {
  int implied_decimals = 0;
  bool is_overpunched = false;

  bool is_plain() const { return implied_decimals == 0 && !is_overpunched; }
};

// What each value but NULL must satisfy, as written.
struct ValueCheck {
  std::optional<std::string> min;
  std::optional<std::string> max;
  std::vector<std::string> allowed;
  std::optional<std::string> pattern;
  Location location;
};

struct Column {
  std::string source;                      // of a supplied column: its name in a quarantined row
  std::vector<std::string> other_sources;  // of these and `source`, the first that the File has counts
  std::optional<int> position;             // from 1: chooses the field, whatever the header calls it
  std::string dest;
  ColumnType type;
  bool required = true;

  // How to read it. `trim` and `decimal_separator` already include the pipeline's own setting.
  bool trim = false;
  std::optional<char> decimal_separator;
  std::optional<std::string> date_format;
  std::optional<EpochUnit> epoch;
  std::vector<std::string> null_values;  // besides the pipeline's
  Percent percent = Percent::kRefuse;
  Rounding round = Rounding::kRefuse;
  bool refuses_leading_zeros = false;
  bool binary_as_base64 = false;
  std::optional<int> base64_scale;  // its text is a decimal's digits, as Kafka Connect writes them
  Coding coding;

  std::optional<Supplied> supplied;
  std::optional<ValueCheck> check;

  // Fixed width only. The first position is 1.
  int start = 0;
  int width = 0;

  std::optional<KeyReference> encrypt;
  std::vector<KeyReference> previous_keys;  // of `encrypt`: they only decrypt
  std::optional<KeyReference> hash;

  Location location;

  bool is_protected() const { return encrypt || hash; }
  bool comes_from(Supplied::From from) const { return supplied && supplied->from == from; }
  // Whether a pattern picks its value out of that name.
  bool is_part_of(Supplied::From from) const { return comes_from(from) && supplied->pattern; }
  // What the table and the batches hold.
  ColumnType stored_type() const { return is_protected() ? ColumnType{} : type; }
};

}  // namespace filedge::pipeline
