// One physical column of one row group, as a sequence of entries: each a value or a NULL, with its levels.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "format/cell_block.h"
#include "format/parquet/module/file.h"

namespace filedge::format {

class Leaf {
 public:
  // It decodes up to `batch` entries at a time.
  static std::unique_ptr<Leaf> open(ColumnChunk chunk, size_t batch);
  virtual ~Leaf() = default;

  // How many entries can be taken at once; 0 at the end. When none is left it decodes more, which ends the life
  // of the cells taken before.
  size_t ready() {
    if (next_ == count_) decode();
    return count_ - next_;
  }

  // These need ready() entries. The levels are those of the next one.
  int definition() const { return definitions_[next_]; }
  int repetition() const { return repetitions_[next_]; }
  size_t longest_text() const { return longest_text_; }
  // Texts are padded. Those that it has to make are kept by `block`.
  virtual void take(std::span<Cell> cells, CellBlock& block) = 0;

 protected:
  explicit Leaf(size_t batch) : definitions_(batch), repetitions_(batch) {}
  virtual void decode() = 0;

  std::vector<int16_t> definitions_;
  std::vector<int16_t> repetitions_;
  size_t next_ = 0;
  size_t count_ = 0;
  size_t longest_text_ = 0;
};

}  // namespace filedge::format
