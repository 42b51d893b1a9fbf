#include "format/cell_block.h"

#include <algorithm>

namespace filedge::format {
namespace {

// Not a power of two, or the cells of one row would compete for one set of the cache.
size_t rows_per_block(size_t width) { return std::clamp<size_t>(16'000 / std::max<size_t>(width, 1), 4, 100) | 1; }

constexpr size_t kKeptChunkBytes = 32 << 10;

}  // namespace

CellBlock::CellBlock(size_t width)
    : width_(width),
      capacity_(rows_per_block(width)),
      cells_(reinterpret_cast<Cell*>(cell_bytes_.extend(width * capacity_ * sizeof(Cell)))),
      lines_(capacity_),
      texts_(capacity_) {}

void CellBlock::clear() {
  rows_ = 0;
  padded = false;
  faults_.clear();
  kept_.resize(!kept_.empty() && kept_[0].capacity() == kKeptChunkBytes ? 1 : 0);
  if (!kept_.empty()) kept_[0].truncate(0);
}

void CellBlock::add_rows(size_t count) {
  std::fill_n(lines_.data() + rows_, count, 0);
  rows_ += count;
}

void CellBlock::refuse(size_t row, DataFault fault) {
  for (size_t column = 0; column < width_; ++column) at(row, column) = Cell::null();
  faults_.push_back({.row = row, .fault = std::move(fault), .lacks_fields = true});
}

void CellBlock::refuse_value(size_t row, DataFault fault) {
  RowFault& found = faults_.emplace_back(row, std::move(fault));
  found.cells.reserve(width_);
  for (size_t column = 0; column < width_; ++column)
    found.cells.push_back(std::exchange(at(row, column), Cell::null()));
}

void CellBlock::remove_rows(const std::vector<bool>& unwanted) {
  size_t kept = 0;
  for (size_t row = 0; row < rows_; ++row) {
    if (unwanted[row]) continue;
    for (size_t column = 0; column < width_; ++column) at(kept, column) = at(row, column);
    texts_[kept] = texts_[row];
    lines_[kept++] = lines_[row];
  }
  rows_ = kept;
  faults_.clear();
}

std::string_view CellBlock::keep(std::string_view text) {
  if (kept_.empty() || kept_.back().size() + text.size() > kept_.back().capacity()) {
    kept_.emplace_back().reserve(std::max(text.size(), kKeptChunkBytes));
  }
  const size_t start = kept_.back().size();
  kept_.back().append(text);
  return kept_.back().view().substr(start);
}

}  // namespace filedge::format
