// The types of Flink SQL, in which sources and models declare their columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace filedge::project::sql {

class Cursor;

struct Type {
  // The numbers are in the order in which they widen.
  enum class Kind {
    kString,
    kBoolean,
    kBytes,
    kTinyInt,
    kSmallInt,
    kInt,
    kBigInt,
    kDecimal,
    kFloat,
    kDouble,
    kDate,
    kTime,
    kTimestamp,
    kTimestampLtz,
    kArray,
    kMultiset,
    kMap,
    kRow,
    kInterval,  // only inside expressions
    kNull,      // of a bare NULL
  };

  Kind kind = Kind::kString;
  int precision = 0;  // digits of a decimal, or of a second's fraction
  int scale = 0;
  std::vector<Type> parts;              // the element; the key and the value; or the fields
  std::vector<std::string> part_names;  // of a row's fields

  bool is_integer() const { return kind >= Kind::kTinyInt && kind <= Kind::kBigInt; }
  bool is_number() const { return kind >= Kind::kTinyInt && kind <= Kind::kDouble; }
  bool is_timestamp() const { return kind == Kind::kTimestamp || kind == Kind::kTimestampLtz; }
  // Both numbers, both timestamps, or of one kind.
  bool is_like(const Type& other) const;

  std::string to_sql() const;
  bool operator==(const Type&) const = default;
};

// What DECIMAL and TIMESTAMP mean without their parentheses. The defaults are Flink's.
struct BareTypes {
  int decimal_precision = 10;
  int decimal_scale = 0;
  int timestamp_precision = 6;
};

// Both throw SyntaxError. Lengths and NOT NULL are read and dropped.
Type parse_type(Cursor& cursor, const BareTypes& bare = {});
Type parse_type(std::string_view text, const BareTypes& bare = {});

}  // namespace filedge::project::sql
