// Puts lists, maps and structs together again from their physical columns, as compact JSON.
#pragma once

#include <optional>
#include <string>

#include "format/parquet/module/leaf.h"
#include "format/parquet/module/shape.h"

namespace filedge::format {

class NestedColumn {
 public:
  // `leaves` are those of the picked shape, in order. `pick` must outlive it.
  NestedColumn(const Pick& pick, std::vector<std::unique_ptr<Leaf>> leaves) : pick_(pick), leaves_(std::move(leaves)) {}

  // The next row's value, kept by `block`. Throws DataError.
  Cell next(CellBlock& block);
  // Why that value cannot be loaded, if it cannot.
  const std::optional<DataFault>& fault() const { return fault_; }
  bool at_end() const;

 private:
  Leaf& leaf(size_t index) const { return *leaves_[index - pick_.shape->first_leaf]; }
  Leaf& ready_leaf(size_t index) const;
  Cell take(size_t index);
  void skip_entry(const Shape& shape);
  template <typename Visit>
  void for_each_item(const Shape& shape, const Visit& visit);

  Cell cell_of(const Shape& shape);
  Cell look_up(const Shape& map, const std::string& key);
  void write(const Shape& shape);
  void write_key(const Shape& shape);
  void write_value(const Cell& cell);

  const Pick& pick_;
  std::vector<std::unique_ptr<Leaf>> leaves_;
  CellBlock* block_ = nullptr;
  std::string json_;
  std::string scratch_;
  size_t items_ = 0;
  std::optional<DataFault> fault_;
};

DataFault record_too_large();

}  // namespace filedge::format
