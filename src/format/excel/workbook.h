// A workbook's table of contents.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "format/container/archive.h"

namespace filedge::format {

class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string member;  // empty for a chart, which has no cells
  };

  // Throws DataError, which says what the File is if it is another kind of workbook.
  explicit Workbook(const store::Input& input);

  const Archive& archive() const { return archive_; }
  const std::vector<Sheet>& sheets() const { return sheets_; }
  // By index from 0, or by name. Throws DataError.
  const Sheet& sheet(const std::variant<int64_t, std::string>& wanted) const;

  bool counts_from_1904() const { return counts_from_1904_; }
  // As libraries mark a workbook whose formulas they have not calculated.
  bool awaits_calculation() const { return awaits_calculation_; }
  // The members that describe a sheet's tables.
  std::vector<std::string> tables_of(const Sheet& sheet) const;
  // Either may be empty.
  const std::string& strings_member() const { return strings_member_; }
  const std::string& styles_member() const { return styles_member_; }

 private:
  Archive archive_;
  std::vector<Sheet> sheets_;
  bool counts_from_1904_ = false;
  bool awaits_calculation_ = false;
  std::string strings_member_;
  std::string styles_member_;
};

}  // namespace filedge::format
