// Converts one column's cells, block after block, into a batch's memory. A protected one becomes clear text.
#pragma once

#include <span>
#include <vector>

#include "format/cell_block.h"
#include "format/rows/batch.h"
#include "format/rows/values/value_reader.h"

namespace filedge::rows {

// Some values that a ColumnBuilder has just added. A refused one is zero or empty.
struct Converted {
  size_t size;
  const char* valid;
  const char* values;
  size_t value_bytes;
  const char* text;  // null unless the column holds text

  bool is_null(size_t row) const { return valid[row] == 0; }
  template <typename T>
  T at(size_t row) const {
    T value;
    std::memcpy(&value, values + row * sizeof(T), sizeof(T));
    return value;
  }
  // Equal for equal values.
  std::string_view bytes(size_t row) const {
    if (text == nullptr) return {values + row * value_bytes, value_bytes};
    return {text + at<int32_t>(row), text + at<int32_t>(row + 1)};
  }
};

class ColumnBuilder {
 public:
  // `rules` must outlive it.
  explicit ColumnBuilder(const ColumnRules& rules);

  // Adds a value for every cell, or NULL for a refused one, whose fault goes to `faults` without its column and
  // value. `excused` may mark rows that need no value. Throws NeedsSurvey.
  void append(std::span<const format::Cell> cells, bool padded, const std::vector<bool>& excused,
              std::vector<format::RowFault>& faults);
  // Until the next change.
  Converted last(size_t count) const;
  void truncate(size_t rows);
  size_t bytes() const { return values_.size() + text_.size(); }
  // The way that the values so far were read by, if any depended on it. Of a remembered one it may say nothing.
  std::optional<Way> way() const { return way_; }

  // Hands the memory over to `owner`, and starts again with no rows.
  ColumnView finish(std::vector<format::Buffer>& owner);

 private:
  struct Input {
    std::span<const format::Cell> cells;
    const std::vector<bool>& excused;
    std::vector<format::RowFault>& faults;
  };

  template <typename T, typename Quick, typename Slow>
  void append_values(const Input& input, const Quick& quick, Slow slow);
  template <typename T, typename Convert, typename Slow>
  void append_numbers(const Input& input, const Convert& convert, Slow slow);
  void append_dates(const Input& input);
  void append_timestamps(const Input& input);
  bool append_plain_strings(const Input& input, bool padded);
  void append_texts(const Input& input);
  template <typename Slow>
  auto convert_slowly(const Input& input, size_t row, Slow slow);
  void add_null(const Input& input, size_t row);

  const ColumnRules& rules_;
  ValueReader reader_;
  std::optional<Way> way_;
  size_t value_bytes_;
  size_t rows_ = 0;
  size_t last_values_bytes_ = 0;
  size_t last_text_bytes_ = 0;
  format::Buffer values_;  // a byte for each boolean, until finish
  format::Buffer text_;
  format::Buffer valid_;  // likewise
};

}  // namespace filedge::rows
