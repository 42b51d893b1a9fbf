// A shortcut for the usual NDJSON File, whose lines differ only in their scalar values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/cell_block.h"
#include "format/ndjson/json_parser.h"

namespace filedge::format {

// A line that JsonParser accepted, with its scalars cut out. Another line that has the same bytes between valid
// scalars is valid too, and has the same keys in the same places, so comparing can take the place of parsing.
class LineShape {
 public:
  // Of the line that `parser` has just read. Nothing if two columns share a path. An object or array that a column
  // takes is compared whole, so a line fits only if it has the same one, as with a schema that each line repeats.
  static std::optional<LineShape> learn(std::string_view line, const JsonParser& parser, const KeyPaths& paths);

  // If `text`, padded UTF-8, starts with a line of this shape, fills the row and returns that line's end.
  // Otherwise returns null, and the row's cells are undefined.
  const char* match(std::string_view text, JsonParser& parser, CellBlock& block, size_t row) const;

 private:
  class Literal {
   public:
    explicit Literal(std::string_view text);
    // What follows it, or null if it is not at `at`.
    const char* pass(const char* at, const char* end) const;

   private:
    std::string text_;
    uint64_t words_[2] = {};  // its first 16 bytes
    uint64_t masks_[2] = {};
  };

  struct Step {
    Literal before;
    std::optional<size_t> column;
    size_t nested_bytes = 0;  // if it is not a scalar that follows, but an object or array that ends `before`
  };

  LineShape(std::vector<Step> steps, Literal closing, std::vector<size_t> absent_columns)
      : steps_(std::move(steps)), closing_(std::move(closing)), absent_columns_(std::move(absent_columns)) {}

  std::vector<Step> steps_;
  Literal closing_;
  std::vector<size_t> absent_columns_;
};

}  // namespace filedge::format
