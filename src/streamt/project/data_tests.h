// A declared test of the messages in a topic.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace filedge::project {

// One check of one column; `not_null` and `accepted_types` give one for each of theirs.
struct Assertion {
  enum class Kind { kNotNull, kAcceptedValues, kRange, kUniqueKey, kAcceptedType };

  Kind kind = Kind::kNotNull;
  std::vector<std::string> columns;  // one, but for a unique key of several
  std::vector<std::string> values;   // accepted, as written
  std::string lowest;                // of a range, as written; empty for no bound
  std::string highest;
  std::string type;                  // a JSON type such as "integer", or a type of Flink SQL
  double tolerance = 0;              // the share of messages that may repeat a key
  std::optional<int64_t> window_ms;  // a key may come back after this long
  Location location;
};

struct DataTest {
  enum class Type { kSchema, kSample, kContinuous };

  std::string name;
  std::string stream;  // a model or a source
  Type type = Type::kSample;
  int64_t sample_size = 100;
  bool only_warns = false;
  std::vector<Assertion> assertions;
  Location location;
};

const std::string& name_of(Assertion::Kind kind);
const std::string& name_of(DataTest::Type type);
// The words that `accepted_types` takes besides those of Flink SQL.
bool is_json_type(const std::string& word);

}  // namespace filedge::project
