// Where the table lies among the rows of a CSV File or a sheet: titles, the header and blank rows.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format/table.h"
#include "format/totals.h"

namespace filedge::format {

using Row = std::vector<Cell>;

// The header is looked for in this many rows.
constexpr size_t kHeaderSearchRows = 1'000;

// The count of cells up to the last that holds more than spaces: 0 for a blank row, which is skipped.
size_t filled_width(std::span<const Cell> row);

struct HeaderChoice {
  size_t row = 0;
  size_t matches = 0;  // how many of the declared columns it names
};

// The header among the first rows, none of them blank; those above it are titles. It is the row that names most
// of `columns`, or, with none declared by name, the first that spans the table. Failing all, it is the first.
HeaderChoice find_header(std::span<const Row> rows, const std::vector<pipeline::Column>& columns);

// Throws DataError if the row after the header names as many of the declared columns: the first may be a title.
void check_next_is_no_header(const Row& header, const Row& next, int64_t line, const pipeline::Reading& reading);

// Which field of a record goes to each column of a CellBlock.
struct ColumnMap {
  std::vector<std::optional<size_t>> fields;  // nothing for a column that the File lacks
  std::vector<std::string> names;             // for Table::column_names
  std::vector<std::string> warnings;
  std::vector<std::string> undeclared;

  // Up to the last field that is mapped.
  size_t width() const;
};

// Rows may have `width` fields, which is where a `position` can lie. With no columns declared, maps them all.
// Throws DataError, at `line`, for a missing required column, a name that fits twice, no declared column at all, or
// too many columns.
ColumnMap map_header(std::span<const Cell> header, size_t width, int64_t line, const TableRequest& request);

// The header's texts, up to the last that is not blank.
std::vector<std::string> names_in(std::span<const Cell> header);

// Throws DataError, at the header's `line`, if a title could be a row of the table, as when a File was sorted with its
// header. Skipping it would lose it. Titles that a blank line sets apart have the benefit of the doubt.
void check_titles(std::span<const Row> titles, bool are_set_apart, size_t width, const ColumnMap& map, int64_t line,
                  const pipeline::Reading& reading);

// For `header: false`, where each `source` is a position, and rows have `width` fields. Throws likewise.
ColumnMap map_positions(size_t width, int64_t line, const TableRequest& request);

// For a File with no rows at all.
ColumnMap map_nothing(const pipeline::Reading& reading);

// The name and text of each named field of a record that `map` leaves out.
std::vector<std::pair<std::string, std::string>> undeclared_fields(std::span<const Cell> fields,
                                                                   const std::vector<std::string>& names,
                                                                   const ColumnMap& map);

// For a message: the first dozen, in quotes.
std::string list_names(const std::vector<std::string>& names);

// The position, from 1, that `source` spells.
std::optional<size_t> parse_position(std::string_view source);

inline bool goes_by_name(const pipeline::Column& column) { return !column.position; }
// `source`, then the others, in the order in which they count. None for a column that has a position.
std::vector<std::string> sources_of(const pipeline::Column& column);

// A name without its case, spaces, `_` and `-`.
std::string loose_name(std::string_view name);
// For a key or a path of keys. It keeps the `_` at the start of each, since `_id` is not `id`.
std::string loose_key(std::string_view path);

}  // namespace filedge::format
