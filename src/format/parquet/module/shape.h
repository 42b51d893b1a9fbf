// A Parquet schema as the values that it describes, and the columns that a pipeline wants of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/table.h"

namespace parquet {
class FileMetaData;
}

namespace filedge::format {

struct Shape {
  enum class Kind { kValue, kStruct, kList, kMap };

  Kind kind = Kind::kValue;
  std::string name;
  std::vector<Shape> children;  // a struct's fields, a list's element, or a map's key and value

  // It is NULL below this definition level. At this level exactly, a list or map is empty.
  int defined = 0;
  // The repetition level at which a list or map goes on.
  int repeats = 0;

  // The physical columns that hold it.
  size_t first_leaf = 0;
  size_t end_leaf = 0;

  bool is_variant = false;
};

// The root, a struct. Throws DataError past the limits.
Shape shape_of(const parquet::FileMetaData& metadata);

struct Pick {
  const Shape* shape = nullptr;        // null if the File lacks the column
  std::optional<std::string> map_key;  // when only this entry of a map is wanted
};

struct Picks {
  std::vector<Pick> columns;
  std::vector<std::string> names;
  std::vector<std::string> warnings;
  std::vector<std::string> undeclared;
};

// Points into `root`. With none declared, picks all. Throws DataError for a missing required column.
Picks pick_columns(const Shape& root, const TableRequest& request);

}  // namespace filedge::format
