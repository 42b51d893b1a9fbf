// The part of pipeline.yaml that says how a File is read. docs/reading.md describes each key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "ingest/pipeline/column.h"

namespace filedge::format {
struct Format;
}

namespace filedge::pipeline {

// Where the table lies among the rows of a CSV File or a sheet. What is unset is detected.
struct TableLayout {
  bool header = true;
  std::optional<int64_t> skip_rows;
  std::optional<int64_t> skip_footer;
};

struct CsvOptions {
  std::optional<std::string> delimiter;
  std::optional<char> quote = '"';  // unset: quotes are ordinary text
  std::optional<char> escape;
};

struct ExcelOptions {
  std::variant<int64_t, std::string> sheet;  // an index from 0, or a name
};

struct FixedWidthOptions {
  bool counts_bytes = false;
  int64_t skip_rows = 0;
  std::optional<int64_t> skip_footer;
  std::optional<int64_t> record_length;  // for a File without line ends
};

// The record that every File must end with. It is not a row.
struct Trailer {
  std::string match;  // a regular expression
  Location location;
};

struct Cdc {
  std::vector<size_t> keys;      // positions in Reading::columns
  std::vector<size_t> sequence;  // likewise, most significant first
  std::string operation_column;  // a source name; it need not be declared
  std::vector<std::string> insert_values;
  std::vector<std::string> update_values;
  std::vector<std::string> delete_values;
  bool last_tie_wins = false;
};

// Everything that decides which rows a File's bytes hold.
struct Reading {
  const format::Format* format = nullptr;
  std::vector<Column> columns;
  std::optional<std::string> encoding;
  std::optional<std::string> timezone;
  std::vector<std::string> null_values;
  TableLayout layout;  // of a format that is a grid
  CsvOptions csv;
  ExcelOptions excel;
  FixedWidthOptions fixed_width;
  std::optional<Trailer> trailer;
  std::optional<Cdc> cdc;                  // set exactly when write_mode is cdc
  bool may_hold_sensitive_fields = false;  // by its contract, whether or not they are declared

  // Of the column with this `dest`, in whatever case.
  std::optional<size_t> position_of(const std::string& dest) const;

  Location format_location;
  Location encoding_location;
  Location timezone_location;
};

}  // namespace filedge::pipeline
