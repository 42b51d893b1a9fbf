// What a change of Debezium's leaves out, as the reader puts it into the kept column.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace filedge::format {

struct Gaps {
  std::vector<size_t> columns;  // whose long values have not changed
  // A changed key comes as a delete and a create, and these two have the same link. Empty for any other change.
  std::string link;

  bool lacks(size_t column) const;
  std::string to_text() const;
  static Gaps parse(std::string_view text);
};

}  // namespace filedge::format
