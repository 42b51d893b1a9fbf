// What the values of a column say about its conventions: the decimal mark or the order of day and month, and the
// currency.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/cell.h"
#include "ingest/pipeline/column.h"

namespace filedge::rows {

// A column is read one of two ways.
enum class Way { kPointOrDayFirst, kCommaOrMonthFirst };

struct Conventions {
  std::optional<Way> way;
  std::string currency;
};

class Evidence {
 public:
  // Whether the column's options leave open which way it is read.
  static bool is_needed(const pipeline::Column& column);

  // `presumed` is the way unless more values insist on the other.
  explicit Evidence(std::optional<Way> presumed = std::nullopt) : first_(presumed) {}

  void add(std::span<const format::Cell> cells, const pipeline::Column& column);
  // `later` is from further down the File.
  void add(const Evidence& later);

  // The way that most values insist on; on a tie, the first.
  std::optional<Way> way() const;
  bool is_mixed() const { return count_[0] > 0 && count_[1] > 0; }
  // The first value that can only be read that way; empty if there is none.
  const std::string& example(Way way) const { return example_[static_cast<int>(way)]; }
  // Whether a value like 2,375 is no integer if its comma is a decimal mark.
  bool has_fraction_after_comma() const { return has_fraction_after_comma_; }
  // The first value like 1.250, which is read with a point for lack of other evidence; empty if there is none.
  const std::string& example_of_default() const { return example_of_default_; }
  // The first two that differ.
  const std::vector<std::string>& currencies() const { return currencies_; }

 private:
  void add(Way way, int64_t count, std::string_view example);
  void add_number(std::string_view text, pipeline::TypeId type, std::string& scratch);
  void add_time(std::string_view text);
  void add_currency(std::string_view currency);

  int64_t count_[2] = {0, 0};
  std::string example_[2];
  std::string example_of_default_;
  std::optional<Way> first_;
  bool has_fraction_after_comma_ = false;
  std::vector<std::string> currencies_;
};

inline bool is_number(pipeline::TypeId type) {
  using enum pipeline::TypeId;
  return type == kInteger || type == kFloat || type == kDecimal;
}

}  // namespace filedge::rows
