// After the two bytes that check_any_block_size takes, the input is the names and contents of members, with a NUL
// between them; or, if it starts like one, a whole archive.
#include "format/rows/fuzz/any_block_size.h"
#include "format/testing/stored_zip.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace filedge::rows;
  static const Lines columns = {"a string", "b float, required: false"};
  static const std::vector readings = {
      reading_of("csv", columns),
      reading_of("ndjson", columns),
      reading_of("fixed_width", {"a string, start: 1, width: 3"}, "trailer: {match: '^T'}"),
      reading_of("excel", columns, "excel: {sheet: 0}"),
  };
  if (size < 2) return 0;
  std::string input(data, data + size);
  if (!input.substr(2).starts_with("PK")) {
    const Lines parts = filedge::split(input.substr(2), '\0');
    std::vector<std::pair<std::string, std::string>> members;
    for (size_t i = 0; i + 1 < parts.size(); i += 2) members.emplace_back(parts[i], parts[i + 1]);
    input = input.substr(0, 2) + filedge::format::stored_zip(members);
  }
  return check_any_block_size(readings, reinterpret_cast<const uint8_t*>(input.data()), input.size());
}
