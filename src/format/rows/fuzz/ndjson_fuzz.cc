#include "format/rows/fuzz/any_block_size.h"

// A block of one line is always parsed, so this also checks the shortcut for lines of one shape against the parser.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace filedge::rows;
  static const std::vector readings = {
      reading_of("ndjson", {"a string, required: false", "b json, required: false"}),
      reading_of("ndjson", {"a.b string, required: false", "a.b.c float, required: false", "b boolean"}),
      reading_of("ndjson", {"a integer", "b integer", "c timestamp"},
                 "write_mode: cdc\ncdc: {keys: [a], operation_column: op, sequence_by: b, "
                 "operations: {insert: [c], update: [u], delete: [d]}}"),
      reading_of("ndjson", {"a_b string, required: false", "c.d float, required: false"}, "trailer: {match: 'T'}"),
  };
  return check_any_block_size(readings, data, size);
}
