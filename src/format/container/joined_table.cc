#include "format/container/joined_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <span>

#include "base/text.h"
#include "format/format.h"
#include "format/layout.h"
#include "format/limits.h"

namespace filedge::format {
namespace {

// What the members' Tables had to say. Safe from several threads.
class Remarks {
 public:
  void take_from(size_t member, const Table& table) {
    const std::scoped_lock lock(mutex_);
    warnings_[member] = table.warnings();
    for (std::string& name : table.undeclared_columns()) {
      if (undeclared_.size() < kMostColumns) undeclared_.insert(std::move(name));
    }
  }

  // Each once, for the first member that had it.
  std::vector<std::string> warnings(const std::vector<Member>& members) const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> all;
    std::set<std::string_view> seen;
    for (const auto& [member, warnings] : warnings_) {
      for (const std::string& warning : warnings) {
        if (seen.insert(warning).second) all.push_back(fmt::format("in {}, {}", members[member].describe(), warning));
      }
    }
    return all;
  }

  std::vector<std::string> undeclared() const {
    const std::scoped_lock lock(mutex_);
    return {undeclared_.begin(), undeclared_.end()};
  }

 private:
  mutable std::mutex mutex_;
  std::map<size_t, std::vector<std::string>> warnings_;
  std::set<std::string> undeclared_;
};

// Lasts until its last Part has been read.
struct OpenMember {
  size_t index;
  std::unique_ptr<store::Input> input;       // null unless it is in an archive
  std::optional<pipeline::Reading> reading;  // of one of several sheets
  std::unique_ptr<Table> table;
};

class MemberPart : public Part {
 public:
  struct Facts {
    const Member& member;
    double share_of_file = 0;
    size_t held_bytes = 0;
  };

  MemberPart(std::shared_ptr<OpenMember> open, std::unique_ptr<Part> part, Facts facts, Remarks& remarks)
      : open_(std::move(open)), part_(std::move(part)), facts_(facts), remarks_(remarks) {}

  bool read(CellBlock& block) override {
    if (part_->read(block)) return true;
    remarks_.take_from(open_->index, *open_->table);
    return false;
  }

  Surroundings surroundings(const CellBlock& block, size_t row) const override {
    return part_->surroundings(block, row);
  }
  int64_t lines() const override { return part_->lines(); }
  int64_t count_lines() const override { return part_->count_lines(); }
  const Member* member() const override { return &facts_.member; }
  double share_of_file() const override { return part_->share_of_file() * facts_.share_of_file; }
  size_t memory_bytes() const override { return part_->memory_bytes() + facts_.held_bytes; }

 private:
  std::shared_ptr<OpenMember> open_;
  std::unique_ptr<Part> part_;
  Facts facts_;
  Remarks& remarks_;
};

// A fault that is met between Parts, so that it too is placed in its member.
class FailedPart : public Part {
 public:
  FailedPart(const Member& member, DataFault fault) : member_(member), fault_(std::move(fault)) {}
  bool read(CellBlock& /*block*/) override { throw DataError(fault_); }
  const Member* member() const override { return &member_; }

 private:
  const Member& member_;
  DataFault fault_;
};

class JoinedTable : public Table {
 public:
  JoinedTable(const TableRequest& request, std::unique_ptr<Members> members)
      : request_(request), reading_(&request.reading), files_(std::move(members)) {
    for (const std::string& name : files_ ? files_->names() : std::vector<std::string>(1))
      members_.insert(members_.end(), sheet_count_, {.name = name, .is_one_of_sheets = sheet_count_ > 1});
    for (size_t i = 0; i < members_.size(); ++i) total_bytes_ += static_cast<double>(size_of(i));
    try {
      if (members_.size() > 1 &&
          (reading_->columns.empty() || (reading_->format->is_grid && reading_->format->is_text)))
        survey();
      open(0);
    } catch (const DataError& error) {
      DataFault fault = error.fault();
      members_[index_].name_in(fault);
      throw DataError(std::move(fault));
    }
    if (names_.empty()) names_ = current_->table->column_names();
  }

  std::unique_ptr<Part> next_part() override {
    try {
      while (current_) {
        const auto size = static_cast<double>(size_of(index_));
        if (auto part = current_->table->next_part()) {
          fraction_read_ = (done_bytes_ + size * current_->table->fraction_read()) / total_bytes_;
          const MemberPart::Facts facts{members_[index_], size / total_bytes_,
                                        files_ && files_->are_held_in_memory() ? size_of(index_) : 0};
          return std::make_unique<MemberPart>(current_, std::move(part), facts, remarks_);
        }
        done_bytes_ += size;
        current_.reset();
        if (index_ + 1 < members_.size()) open(index_ + 1);
      }
    } catch (const DataError& error) {
      current_.reset();
      return std::make_unique<FailedPart>(members_[index_], error.fault());
    }
    fraction_read_ = 1;
    return nullptr;
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> warnings = remarks_.warnings(members_);
    if (!files_ || files_->left_out().empty()) return warnings;
    warnings.push_back(
        fmt::format("these members of the zip archive are not named as {} files, and are not loaded: {}.",
                    reading_->format->name, list_names(files_->left_out())));
    return warnings;
  }

  const std::vector<std::string>& column_names() const override { return names_; }
  double fraction_read() const override { return fraction_read_; }
  bool suggests_decimal_comma() const override { return suggests_decimal_comma_; }
  std::vector<std::string> undeclared_columns() const override { return remarks_.undeclared(); }

 private:
  uint64_t size_of(size_t index) const { return files_ ? files_->size(index / sheet_count_) : request_.input.size(); }

  void open_quietly(size_t index) {
    index_ = index;
    current_.reset();
    auto opened = std::make_shared<OpenMember>(index, files_ ? files_->open(index / sheet_count_) : nullptr);
    const size_t sheet = index % sheet_count_;
    if (sheet > 0) opened->reading.emplace(*reading_).excel.sheet = reading_->excel.later_sheets[sheet - 1];
    const pipeline::Reading& reading = opened->reading ? *opened->reading : *reading_;
    // For a fault in its header.
    if (const auto* name = std::get_if<std::string>(&reading.excel.sheet)) members_[index].sheet = *name;
    TableRequest request = request_.with(reading, opened->input ? *opened->input : request_.input);
    request.on_trailer = [this, index](TrailerRecord trailer) {
      trailer.member = &members_[index];
      if (request_.on_trailer) request_.on_trailer(std::move(trailer));
    };
    opened->table = reading_->format->open(request);
    members_[index].sheet = opened->table->sheet_name();
    if (opened->table->suggests_decimal_comma()) suggests_decimal_comma_ = true;
    current_ = std::move(opened);
  }

  // A name and an index, or names in two letter cases, can mean one sheet.
  void refuse_repeated_sheet(size_t index) const {
    const auto earlier = std::span(members_).subspan(index - index % sheet_count_, index % sheet_count_);
    if (std::ranges::count(earlier, members_[index].sheet, &Member::sheet) == 0) return;
    throw DataError({.problem = "sheet: lists this sheet twice", .remedy = "List each sheet once"});
  }

  void open(size_t index) {
    open_quietly(index);
    refuse_repeated_sheet(index);
    members_[index].lines_before = current_->table->lines_before();
    remarks_.take_from(index, *current_->table);
  }

  // Reads every header before any row. With no columns declared, declares all that the members have.
  void survey() {
    std::vector<pipeline::Column> columns;
    std::set<std::string> known;
    for (size_t i = 0; i < members_.size(); ++i) {
      open_quietly(i);
      if (!reading_->columns.empty()) continue;
      const std::vector<std::string>& names = current_->table->column_names();
      for (size_t field = 0; field < names.size() && columns.size() < kMostColumns; ++field) {
        const bool has_name = !trim_spaces(names[field]).empty() && known.insert(names[field]).second;
        if (!has_name && i > 0) continue;
        pipeline::Column& column =
            columns.emplace_back(names[field].empty() ? std::to_string(field + 1) : names[field]);
        column.required = false;
        if (!has_name) column.position = static_cast<int>(field + 1);
        names_.push_back(names[field]);
      }
    }
    if (columns.empty()) return;
    united_ = *reading_;
    united_.columns = std::move(columns);
    reading_ = &united_;
  }

  TableRequest request_;
  const pipeline::Reading* reading_;  // the request's, or united_
  pipeline::Reading united_;
  std::unique_ptr<Members> files_;
  size_t sheet_count_ = reading_->excel.later_sheets.size() + 1;
  std::vector<Member> members_;  // each file's sheets in turn
  std::vector<std::string> names_;
  std::atomic<bool> suggests_decimal_comma_ = false;
  Remarks remarks_;

  size_t index_ = 0;
  std::shared_ptr<OpenMember> current_;
  double total_bytes_ = 1;
  double done_bytes_ = 0;
  std::atomic<double> fraction_read_ = 0;
};

}  // namespace

std::unique_ptr<Table> open_joined(const TableRequest& request, std::unique_ptr<Members> members) {
  return std::make_unique<JoinedTable>(request, std::move(members));
}

}  // namespace filedge::format
