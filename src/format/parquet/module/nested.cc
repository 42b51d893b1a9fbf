#include "format/parquet/module/nested.h"

#include <algorithm>
#include <cmath>

#include "base/json_string.h"
#include "format/calendar.h"
#include "format/limits.h"
#include "format/parquet/module/file.h"

namespace filedge::format {
namespace {

constexpr const char* kLevelsDisagree = "the parts of a nested column do not fit together";

const char* why_not_json(const Cell& cell) {
  if (cell.kind == CellKind::kBinary) return "holds bytes that are not UTF-8 text";
  if ((cell.kind == CellKind::kDouble || cell.kind == CellKind::kFloat) && !std::isfinite(cell.real)) {
    return "holds NaN or infinity, which JSON cannot express";
  }
  const bool is_in_range = cell.kind == CellKind::kDate
                               ? is_day_in_range(cell.integer)
                               : cell.kind < CellKind::kDate || is_instant_in_range(cell.integer);
  return is_in_range ? nullptr : "holds a time outside the years 1 to 9999";
}

}  // namespace

DataFault record_too_large() {
  return {.problem = "a record is larger than the limit of 64 MiB", .remedy = "Leave the column out, or have it split"};
}

Cell NestedColumn::next(CellBlock& block) {
  block_ = &block;
  fault_.reset();
  items_ = 0;
  const Shape& shape = *pick_.shape;
  for (size_t i = shape.first_leaf; i < shape.end_leaf; ++i) {
    if (ready_leaf(i).repetition() != 0) refuse_damaged_parquet(kLevelsDisagree);
  }
  return pick_.map_key ? look_up(shape, *pick_.map_key) : cell_of(shape);
}

bool NestedColumn::at_end() const { return std::ranges::none_of(leaves_, &Leaf::ready); }

Leaf& NestedColumn::ready_leaf(size_t index) const {
  if (leaf(index).ready() == 0) refuse_damaged_parquet("a column ends before its row group");
  return leaf(index);
}

Cell NestedColumn::take(size_t index) {
  Cell cell;
  ready_leaf(index).take({&cell, 1}, *block_);
  return cell;
}

// What is NULL or empty has one entry in each of its physical columns.
void NestedColumn::skip_entry(const Shape& shape) {
  for (size_t i = shape.first_leaf; i < shape.end_leaf; ++i) {
    if (take(i).kind != CellKind::kNull) refuse_damaged_parquet(kLevelsDisagree);
  }
}

template <typename Visit>
void NestedColumn::for_each_item(const Shape& shape, const Visit& visit) {
  Leaf& first = ready_leaf(shape.first_leaf);
  if (first.definition() <= shape.defined) return skip_entry(shape);
  do {
    visit();
    if (json_.size() > kMostRecordBytes || ++items_ > kMostRecordBytes / 2) throw DataError(record_too_large());
  } while (first.ready() > 0 && first.repetition() == shape.repeats);
}

Cell NestedColumn::cell_of(const Shape& shape) {
  if (shape.kind == Shape::Kind::kValue) {
    const Cell cell = take(shape.first_leaf);
    return cell.has_text() ? Cell::of_text(block_->keep(cell.text()), cell.kind) : cell;
  }
  json_.clear();
  write(shape);
  return json_ == "null" ? Cell::null() : Cell::of_text(block_->keep(json_), CellKind::kJson);
}

Cell NestedColumn::look_up(const Shape& map, const std::string& key) {
  std::optional<Cell> found;
  for_each_item(map, [&] {
    const bool is_wanted = text_of(cell_of(map.children[0]), scratch_) == key;
    if (is_wanted && found) fault_ = {.problem = "has this key twice", .remedy = "Have the producer write it once"};
    if (is_wanted) {
      found = cell_of(map.children[1]);
      return;
    }
    const std::optional<DataFault> fault = fault_;  // the faults of other entries do not count
    json_.clear();
    write(map.children[1]);
    fault_ = fault;
  });
  return found.value_or(Cell::absent());
}

void NestedColumn::write(const Shape& shape) {
  if (shape.kind == Shape::Kind::kValue) return write_value(take(shape.first_leaf));
  if (ready_leaf(shape.first_leaf).definition() < shape.defined) {
    json_ += "null";
    return skip_entry(shape);
  }
  const bool is_list = shape.kind == Shape::Kind::kList;
  json_ += is_list ? '[' : '{';
  if (shape.kind == Shape::Kind::kStruct) {
    for (const Shape& field : shape.children) {
      append_json_string(field.name, json_);
      json_ += ':';
      write(field);
      json_ += ',';
    }
  } else {
    for_each_item(shape, [&] {
      if (!is_list) write_key(shape.children[0]);
      write(shape.children.back());
      json_ += ',';
    });
  }
  if (json_.back() == ',') json_.pop_back();
  json_ += is_list ? ']' : '}';
}

// JSON's keys are strings, so any other is put in quotes.
void NestedColumn::write_key(const Shape& shape) {
  const size_t start = json_.size();
  write(shape);
  if (json_[start] != '"') {
    const std::string key = json_.substr(start);
    json_.resize(start);
    append_json_string(key, json_);
  }
  json_ += ':';
}

void NestedColumn::write_value(const Cell& cell) {
  if (const char* problem = why_not_json(cell)) {
    fault_ = {.problem = problem, .remedy = "Correct it, or read the other fields one by one, as source: a.b"};
    json_ += "null";
  } else if (cell.kind == CellKind::kNull) {
    json_ += "null";
  } else if (cell.is_written() || cell.kind >= CellKind::kDate) {
    append_json_string(text_of(cell, scratch_), json_);
  } else {
    json_ += text_of(cell, scratch_);
  }
  if (json_.size() > kMostRecordBytes) throw DataError(record_too_large());
}

}  // namespace filedge::format
