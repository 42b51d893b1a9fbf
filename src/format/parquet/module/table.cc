#include <parquet/file_reader.h>

#include <algorithm>
#include <atomic>

#include "format/limits.h"
#include "format/parquet/module/file.h"
#include "format/parquet/module/nested.h"
#include "format/parquet/parquet.h"

namespace filedge::format {
namespace {

constexpr size_t kBlockTextBytes = 4 << 20;

class RowGroupPart : public Part {
 public:
  RowGroupPart(const ParquetFile& file, const Picks& picks, int index, std::atomic<int64_t>& rows_read)
      : file_(file), picks_(picks), index_(index), rows_read_(rows_read) {}

  bool read(CellBlock& block) override {
    try {
      if (!group_) open(block.capacity());
      if (rows_left_ == 0) {
        check_end();
        return false;
      }
      read_rows(block);
      return true;
    } catch (...) {
      file_.rethrow();
    }
  }

 private:
  // One of the two is set, unless the File lacks the column.
  struct Column {
    std::unique_ptr<Leaf> flat;
    std::unique_ptr<NestedColumn> nested;
  };

  void open(size_t block_rows) {
    group_ = file_.row_group(index_);
    rows_left_ = group_->metadata()->num_rows();
    if (rows_left_ < 0) refuse_damaged_parquet("a row group has a negative count of rows");
    columns_.resize(picks_.columns.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Pick& pick = picks_.columns[i];
      if (pick.shape == nullptr) continue;
      std::vector<std::unique_ptr<Leaf>> leaves;
      for (auto leaf = static_cast<int>(pick.shape->first_leaf); leaf < static_cast<int>(pick.shape->end_leaf);
           ++leaf) {
        // The offsets of a column without values often point nowhere.
        if (rows_left_ == 0 && group_->metadata()->ColumnChunk(leaf)->num_values() == 0) continue;
        leaves.push_back(Leaf::open(file_.column(*group_, leaf), block_rows * 8));
      }
      if (pick.shape->kind != Shape::Kind::kValue) {
        columns_[i].nested = std::make_unique<NestedColumn>(pick, std::move(leaves));
      } else if (!leaves.empty()) {
        columns_[i].flat = std::move(leaves[0]);
      }
    }
  }

  // As many as every flat column has in its current page, so that no text needs a copy.
  size_t rows_ready(const CellBlock& block) {
    size_t rows = std::min<size_t>(block.capacity(), rows_left_);
    size_t row_bytes = 1;
    for (const Column& column : columns_) {
      Leaf* leaf = column.flat.get();
      if (leaf == nullptr) continue;
      rows = std::min(rows, leaf->ready());
      if (rows == 0) refuse_damaged_parquet("a column ends before its row group");
      row_bytes += leaf->longest_text();
    }
    return std::clamp<size_t>(kBlockTextBytes / row_bytes, 1, rows);
  }

  void read_rows(CellBlock& block) {
    block.padded = true;
    const size_t most = rows_ready(block);
    std::vector<RowFault> faults;
    if (std::ranges::any_of(columns_, [](const Column& column) { return column.nested != nullptr; })) {
      for (size_t bytes = 0; block.rows() < most && bytes < kBlockTextBytes;) bytes += add_nested_row(block, faults);
    } else {
      block.add_rows(most);
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].flat) {
        columns_[i].flat->take(block.column(i), block);
      } else if (!columns_[i].nested) {
        std::ranges::fill(block.column(i), Cell::absent());
      }
    }
    if (block.rows() == 1) check_size(block);  // a large row comes alone
    for (RowFault& found : faults) block.refuse_value(found.row, std::move(found.fault));
    rows_left_ -= static_cast<int64_t>(block.rows());
    rows_read_ += static_cast<int64_t>(block.rows());
  }

  size_t add_nested_row(CellBlock& block, std::vector<RowFault>& faults) {
    const size_t row = block.add_row(0);
    size_t bytes = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
      NestedColumn* column = columns_[i].nested.get();
      if (column == nullptr) continue;
      bytes += (block.at(row, i) = column->next(block)).size;
      if (bytes > kMostRecordBytes) throw DataError(record_too_large());
      if (!column->fault()) continue;
      faults.push_back({row, *column->fault()});
      faults.back().fault.column = picks_.names[i];
    }
    return bytes;
  }

  static void check_size(const CellBlock& block) {
    size_t bytes = 0;
    for (size_t i = 0; i < block.width(); ++i) bytes += block.at(0, i).size;
    if (bytes > kMostRecordBytes) throw DataError(record_too_large());
  }

  void check_end() const {
    for (const Column& column : columns_) {
      if ((column.flat && column.flat->ready() > 0) || (column.nested && !column.nested->at_end())) {
        refuse_damaged_parquet("a column has more rows than its row group");
      }
    }
  }

  const ParquetFile& file_;
  const Picks& picks_;
  int index_;
  std::atomic<int64_t>& rows_read_;
  std::shared_ptr<parquet::RowGroupReader> group_;
  std::vector<Column> columns_;
  int64_t rows_left_ = 0;
};

class ParquetTable : public Table {
 public:
  explicit ParquetTable(const TableRequest& request)
      : file_(request.input), root_(shape_of(file_.metadata())), picks_(pick_columns(root_, request)) {
    check_row_count();
  }

  std::unique_ptr<Part> next_part() override {
    if (next_group_ == file_.metadata().num_row_groups() || picks_.columns.empty()) return nullptr;
    return std::make_unique<RowGroupPart>(file_, picks_, next_group_++, rows_read_);
  }

  double fraction_read() const override {
    const int64_t rows = file_.metadata().num_rows();
    return rows <= rows_read_ ? 1 : static_cast<double>(rows_read_) / static_cast<double>(rows);
  }

  const std::vector<std::string>& column_names() const override { return picks_.names; }
  std::vector<std::string> warnings() const override { return picks_.warnings; }
  std::vector<std::string> undeclared_columns() const override { return picks_.undeclared; }

 private:
  // No checksum covers the footer, so a lost row group shows only here. Some writers leave the total at 0.
  void check_row_count() const {
    try {
      const parquet::FileMetaData& metadata = file_.metadata();
      __int128 rows = 0;
      for (int i = 0; i < metadata.num_row_groups(); ++i) rows += metadata.RowGroup(i)->num_rows();
      if (rows < metadata.num_rows()) refuse_damaged_parquet("its row groups hold fewer rows than its footer counts");
    } catch (...) {
      file_.rethrow();
    }
  }

  ParquetFile file_;
  Shape root_;
  Picks picks_;
  int next_group_ = 0;
  std::atomic<int64_t> rows_read_ = 0;
};

}  // namespace
}  // namespace filedge::format

[[gnu::visibility("default")]] void filedge_open_parquet(const filedge::format::TableRequest& request,
                                                         std::unique_ptr<filedge::format::Table>& table) {
  table = std::make_unique<filedge::format::ParquetTable>(request);
}
