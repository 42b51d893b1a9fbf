#include "format/supplied.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/regex/regex.h"
#include "ingest/pipeline/file_names.h"

namespace filedge::format {
namespace {

using pipeline::Column;
using From = pipeline::Supplied::From;

// Empty for none.
std::string value_in(std::string_view name, const Column& column) {
  const std::optional<std::string>& pattern = column.supplied->pattern;
  if (!pattern) return storable(name);
  if (column.comes_from(From::kPath)) name = pipeline::without_version(name);
  return compile_regex(*pattern, column.location).first_group(storable(name)).value_or("");
}

std::string required_value_in(std::string_view name, const Column& column) {
  std::string value = value_in(name, column);
  if (!value.empty() || !column.required) return value;
  if (name.empty() && column.comes_from(From::kMember)) {
    throw DataError({.problem = "the File is not a zip archive, so it has no member to take this column from",
                     .remedy = "Have it sent as one, or set required: false on the column",
                     .column = column.source});
  }
  throw DataError({.problem = fmt::format("the column's pattern {} finds no value in {}",
                                          quote(column.supplied->pattern.value_or("")), quote(name)),
                   .remedy = "Have it sent under the usual name, or correct pattern:",
                   .column = column.source});
}

struct Filling {
  size_t column;
  std::optional<std::string> text;  // without it, each row's line
};

class SuppliedPart : public Part {
 public:
  SuppliedPart(std::unique_ptr<Part> part, size_t own_width, std::vector<Filling> fillings, int64_t lines_before)
      : part_(std::move(part)), own_width_(own_width), fillings_(std::move(fillings)), lines_before_(lines_before) {}

  bool read(CellBlock& block) override {
    block.narrow_to(own_width_);
    const bool has_rows = part_->read(block);
    for (const auto& [column, text] : fillings_) {
      if (!text) {
        block.insert_column(column, [&](size_t row) { return Cell::of_integer(lines_before_ + block.line(row)); });
        continue;
      }
      const Cell cell = text->empty() ? Cell::null() : Cell::of_text(block.keep(*text));
      block.insert_column(column, [&](size_t /*row*/) { return cell; });
    }
    return has_rows;
  }

  Surroundings surroundings(const CellBlock& block, size_t row) const override {
    return part_->surroundings(block, row);
  }
  int64_t lines() const override { return part_->lines(); }
  const Member* member() const override { return part_->member(); }
  double share_of_file() const override { return part_->share_of_file(); }
  size_t memory_bytes() const override { return part_->memory_bytes(); }

 private:
  std::unique_ptr<Part> part_;
  size_t own_width_;
  std::vector<Filling> fillings_;
  int64_t lines_before_;
};

class SuppliedTable : public Table {
 public:
  SuppliedTable(const TableRequest& request, OpenTable open)
      : columns_(request.reading.columns), path_(request.relative_path), own_(request.reading) {
    TableRequest own_request = request.with(own_, request.input);
    own_request.in_folders.clear();
    own_.columns.clear();
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].comes_from(From::kPath)) required_value_in(path_, columns_[i]);
      if (columns_[i].supplied) continue;
      own_.columns.push_back(columns_[i]);
      own_request.in_folders.push_back(request.is_in_folder(i));
    }
    table_ = open(own_request);
    lines_.emplace(*table_);
    auto own_name = table_->column_names().begin();
    for (const Column& column : columns_) names_.push_back(column.supplied ? column.source : *own_name++);
  }

  std::unique_ptr<Part> next_part() override {
    std::unique_ptr<Part> part = table_->next_part();
    if (!part) return nullptr;
    std::vector<Filling> fillings;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].supplied) fillings.push_back({i, text_for(columns_[i], part->member())});
    }
    lines_->enter(part->member());
    const int64_t lines_before = lines_->lines_before();
    if (std::ranges::any_of(fillings, [](const Filling& each) { return !each.text; }))
      lines_->pass(part->count_lines());
    return std::make_unique<SuppliedPart>(std::move(part), own_.columns.size(), std::move(fillings), lines_before);
  }

  const std::vector<std::string>& column_names() const override { return names_; }
  double fraction_read() const override { return table_->fraction_read(); }
  int64_t lines_before() const override { return table_->lines_before(); }
  bool suggests_decimal_comma() const override { return table_->suggests_decimal_comma(); }
  std::vector<std::string> warnings() const override { return table_->warnings(); }
  std::vector<std::string> undeclared_columns() const override { return table_->undeclared_columns(); }

 private:
  std::optional<std::string> text_for(const Column& column, const Member* member) const {
    switch (column.supplied->from) {
      case From::kPath: return value_in(path_, column);
      case From::kMember: return required_value_in(member ? member->name : "", column);
      // One that could not be opened has no name, and a fault of its own to come.
      case From::kSheet:
        return member && member->sheet.empty()
                   ? ""
                   : required_value_in(member ? member->sheet : table_->sheet_name(), column);
      case From::kConstant: return column.supplied->constant;
      case From::kEnvelope:
      case From::kLine: break;
    }
    return std::nullopt;
  }

  const std::vector<Column>& columns_;
  std::string path_;
  pipeline::Reading own_;
  std::unique_ptr<Table> table_;
  std::optional<LineCounter> lines_;
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<Table> open_with_supplied(const TableRequest& request, OpenTable open) {
  return std::make_unique<SuppliedTable>(request, open);
}

std::vector<std::string> values_by_pattern(const pipeline::Reading& reading, From from, std::string_view name) {
  std::vector<std::string> values;
  for (const Column& column : reading.columns) {
    if (column.is_part_of(from)) values.push_back(value_in(name, column));
  }
  if (std::ranges::all_of(values, &std::string::empty)) values.clear();
  return values;
}

}  // namespace filedge::format
