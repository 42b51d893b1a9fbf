// A parsed Avro schema, and decoding by it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/schema/schema.h"

namespace filedge::schema::avro {

enum class Kind {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kRecord,
  kEnum,
  kArray,
  kMap,
  kUnion,
  kFixed
};

enum class Logical { kNone, kDecimal, kBigDecimal, kUuid, kDate, kTime, kTimestamp, kLocalTimestamp, kDuration };

struct Type {
  Kind kind = Kind::kNull;
  Logical logical = Logical::kNone;
  int64_t size = 0;              // of a fixed
  int64_t scale = 0;             // of a decimal
  int64_t ticks_per_second = 1;  // of a time or timestamp
  // Positions in AvroSchema::types: a record's fields, a union's branches, or the item of an array or map.
  std::vector<size_t> children;
  // Ready to write: `"name":` for each field, or `"symbol"` for each symbol.
  std::vector<std::string> labels;
};

struct AvroSchema {
  std::vector<Type> types;
  size_t root = 0;
};

// Throws BadSchema. A logical type that is unknown or misapplied is ignored, as the specification demands.
AvroSchema parse_schema(std::string_view text, const std::vector<Dependency>& dependencies = {});

// Appends, as JSON, the one value that `bytes` hold in Avro's binary encoding. Throws BadMessage.
void decode(const AvroSchema& schema, std::string_view bytes, std::string& out,
            size_t largest_json = kLargestJsonBytes);

}  // namespace filedge::schema::avro
