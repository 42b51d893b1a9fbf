// A few hundred rows of cells, by column: few enough to stay in the processor's cache until they are converted.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/error.h"
#include "format/buffer.h"
#include "format/cell.h"

namespace filedge::format {

struct RowFault {
  size_t row = 0;             // within the block
  DataFault fault;            // its row and line are filled in later
  bool lacks_fields = false;  // the record could not be cut into them
  std::vector<Cell> cells;    // the row's, if refuse_value has taken them out of the block
};

class CellBlock {
 public:
  explicit CellBlock(size_t width);

  size_t width() const { return width_; }
  size_t rows() const { return rows_; }
  size_t capacity() const { return capacity_; }
  bool full() const { return rows_ == capacity_; }
  void clear();

  // Both leave the new cells for the caller to set, every one. add_row returns the row's index.
  // `line` counts from 1 at the start of the Part; add_rows is for formats without lines.
  // `text` is the whole record, in a text format.
  size_t add_row(int64_t line, std::string_view text = {}) {
    lines_[rows_] = line;
    texts_[rows_] = text;
    return rows_++;
  }
  void add_rows(size_t count);

  Cell& at(size_t row, size_t column) { return cells_[column * capacity_ + row]; }
  const Cell& at(size_t row, size_t column) const { return cells_[column * capacity_ + row]; }
  // The row's other cells follow, capacity() apart.
  Cell* first_of_row(size_t row) { return cells_ + row; }
  std::span<Cell> column(size_t column) { return {&at(0, column), rows_}; }
  int64_t line(size_t row) const { return lines_[row]; }
  std::string_view text(size_t row) const { return texts_[row]; }

  // For a Part that adds columns to another's: the block is narrowed while empty, filled, and widened again.
  void narrow_to(size_t width) { width_ = width; }
  // `cell_of` gives the new cell of each row.
  template <typename CellOf>
  void insert_column(size_t column, const CellOf& cell_of) {
    Cell* const first = cells_ + column * capacity_;
    std::copy_backward(first, cells_ + width_ * capacity_, cells_ + (width_ + 1) * capacity_);
    ++width_;
    for (size_t row = 0; row < rows_; ++row) first[row] = cell_of(row);
    for (RowFault& found : faults_) {
      if (!found.cells.empty())
        found.cells.insert(found.cells.begin() + static_cast<ptrdiff_t>(column), first[found.row]);
    }
  }

  // Marks a row as bad, and makes its cells NULL. The rest of the File can still be read.
  void refuse(size_t row, DataFault fault);
  // Likewise, for a row whose cells are all set. The fault keeps them.
  void refuse_value(size_t row, DataFault fault);
  // In the order of the calls to refuse.
  std::vector<RowFault>& faults() { return faults_; }
  // Keeps the order of the others, and forgets the faults.
  void remove_rows(const std::vector<bool>& unwanted);

  // A copy that lasts until clear(), for text that the Part would otherwise overwrite. It is padded.
  std::string_view keep(std::string_view text);

  // Whether each text is followed by kPadding readable bytes, which makes it quicker to copy. Until clear().
  bool padded = false;

 private:
  size_t width_;
  size_t capacity_;
  size_t rows_ = 0;
  Buffer cell_bytes_;
  Cell* cells_;
  std::vector<int64_t> lines_;
  std::vector<std::string_view> texts_;
  std::vector<RowFault> faults_;
  std::vector<Buffer> kept_;
};

}  // namespace filedge::format
