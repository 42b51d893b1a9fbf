// Rows in SQLite's own file format (https://sqlite.org/fileformat.html), as one leaf page of a table.
#pragma once

#include <string_view>
#include <vector>

#include "format/rows/batch.h"

namespace filedge::dest {

class RecordPage {
 public:
  static constexpr size_t kBytes = 65'536;

  RecordPage() { clear(); }

  // Adds rows from the front of `batch`, each followed by the two texts, for as long as they fit. Returns how many:
  // none on an empty page means that the first row is too large for any.
  size_t add(const rows::Batch& batch, std::string_view hash, std::string_view ingested_at);

  bool empty() const { return rows_ == 0; }
  void clear();

  // Always at the same address.
  char* data() { return page_.data(); }

 private:
  bool add_cell(std::string_view types, std::string_view values, std::string_view provenance);

  std::vector<char> page_ = std::vector<char>(kBytes);
  size_t rows_ = 0;
  size_t cells_start_ = kBytes;  // cells fill the page from its end
  std::vector<char> types_;      // room for one record's two halves
  std::vector<char> values_;
};

}  // namespace filedge::dest
