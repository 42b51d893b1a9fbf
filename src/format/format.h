// The table of formats.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/config/node.h"
#include "ingest/pipeline/reading.h"

namespace filedge::format {

class Table;
struct TableRequest;

// A format: how it is read, and what the rest of the program must know of it. Each folder defines one.
struct Format {
  std::string_view name;                         // as in `format:`
  std::span<const std::string_view> extensions;  // with their dots; with none, its Files may have any name

  // Reads and checks the header. Throws DataError.
  std::unique_ptr<Table> (*open)(const TableRequest& request);
  // Reads its block of pipeline.yaml, which is null if there is none. The columns are set. Throws ConfigError.
  void (*parse_options)(const config::Node* block, pipeline::Reading& reading) = nullptr;

  bool is_text = false;            // read from its start to its end, so it may be in gzip or zstd
  bool is_zip = false;             // an archive itself
  bool is_grid = false;            // rows under a header, as Reading::layout describes; columns also go by position
  bool has_nested_values = false;  // a source is a path, and empty text is not NULL
  bool has_schema = false;         // it states its columns and their types, binary among them, and where it ends
  bool has_fixed_widths = false;   // columns go by start and width, and have no names
};

std::span<const Format* const> all_formats();
std::vector<std::string> format_names();  // in the same order

// The format that a file's name suggests, in any letter case, or null. It may go on with .zip, or for text with .gz or
// .zst.
const Format* format_by_extension(std::string_view name);

// The keys header, skip_rows and skip_footer of a format's block.
pipeline::TableLayout parse_layout(const config::Node& block);

}  // namespace filedge::format
