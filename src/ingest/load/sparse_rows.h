// Rows in which only some of a pipeline's columns have values.
#pragma once

#include "dest/protocol/load.h"
#include "format/rows/file_reader.h"

namespace filedge::ingest {

class SparseRows : public dest::RowSource {
 public:
  // Whether a hashed column's values come as they are stored, or have yet to be hashed.
  enum class Values { kStored, kClear };

  // One row, for `lines`: the values of the columns at these positions, in their canonical spelling.
  static std::string line_of(std::span<const size_t> positions, std::span<const std::string> values);

  SparseRows(const pipeline::Reading& reading, std::string lines, Values values);

  void rewind() override { reader_.emplace(reading_, *input_, rows::ReadOptions{.threads = -1}); }
  std::optional<rows::Batch> next() override { return reader_->next(); }

 private:
  std::unique_ptr<store::Input> input_;
  pipeline::Reading reading_;
  std::optional<rows::FileReader> reader_;
};

}  // namespace filedge::ingest
