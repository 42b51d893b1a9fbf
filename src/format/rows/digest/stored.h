// One value as a database or a batch gives it.
#pragma once

#include <string>

#include "format/rows/batch.h"

namespace filedge::rows {

struct Stored {
  enum class Kind : uint8_t {
    kNull,
    kInteger,
    kReal,
    kText,     // also a number, a boolean, a date or a time as the database prints it
    kInstant,  // `integer` has the microseconds of a timestamp, or of a date's midnight
    kForeign,  // `text` has bytes that Filedge would never store, such as a blob
  };

  Kind kind = Kind::kNull;
  int64_t integer = 0;
  double real = 0;
  std::string_view text;

  static Stored of_text(std::string_view text) { return {.kind = Kind::kText, .text = text}; }
  bool is_null() const { return kind == Kind::kNull; }
};

// Its text lies in the batch, or in `scratch`.
Stored stored_in(const ColumnView& column, size_t row, std::string& scratch);

// Empty for NULL.
std::string text_of(const Stored& value);

}  // namespace filedge::rows
