#include "format/rows/fuzz/any_block_size.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace filedge::rows;
  static const Lines columns = {"a string", "b float, required: false", "c date, required: false"};
  static const std::vector readings = {
      reading_of("csv", columns),
      reading_of("csv", columns, "csv: {escape: '\\'}"),
      reading_of("csv", columns, "csv: {quote: none, skip_rows: 1}\ntrim: true"),
      reading_of("csv", columns, "csv: {skip_footer: 2}\nnull_values: [NA]"),
      reading_of("csv", columns, "encoding: shift_jis"),
      reading_of("csv", {"1 string, required: false", "2 json, required: false"}, "csv: {header: false}"),
      reading_of("csv", columns, "csv: {skip_footer: 0}\ntrim: true"),
      reading_of("csv", columns, "csv: {delimiter: '~|~', skip_footer: 0}"),
      reading_of("csv", columns, "csv: {delimiter: '¦'}\ntrailer: {match: '^T'}"),
      reading_of("csv", columns, "csv: {quote: none, escape: '\\', skip_footer: 0}"),
      reading_of("csv", columns, "csv: {skip_footer: 0}"),
  };
  return check_any_block_size(readings, data, size);
}
