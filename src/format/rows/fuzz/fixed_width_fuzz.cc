#include "format/rows/fuzz/any_block_size.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace filedge::rows;
  static const Lines columns = {"a string, start: 1, width: 3", "b float, start: 5, width: 5, required: false",
                                "c string, start: 10, width: 4, required: false"};
  static const std::vector readings = {
      reading_of("fixed_width", columns),
      reading_of("fixed_width", columns, "fixed_width: {unit: bytes}"),
      reading_of("fixed_width", columns, "fixed_width: {unit: bytes}\nencoding: shift_jis"),
      reading_of("fixed_width", columns, "fixed_width: {skip_rows: 1, skip_footer: 2}\nencoding: cp1252"),
      reading_of("fixed_width", columns, "fixed_width: {record_length: 13, skip_footer: 0}"),
      reading_of("fixed_width", columns,
                 "fixed_width: {record_length: 14, unit: bytes, skip_rows: 1}\nencoding: cp037"),
      reading_of("fixed_width", columns, "fixed_width: {record_length: 13, unit: bytes}\ntrailer: {match: '^T'}"),
      reading_of("fixed_width", columns, "trailer: {match: '^T'}\nencoding: cp037"),
  };
  return check_any_block_size(readings, data, size);
}
