#include "format/rows/reread.h"

#include <algorithm>

#include "base/text.h"
#include "format/rows/record_writer.h"

namespace filedge::rows {
namespace {

constexpr size_t kBlockBytes = 1 << 20;

void survey(ReadPlan& plan, format::Table& table) {
  for (ColumnRules& rules : plan.columns) rules.evidence.emplace(rules.remembered.way);
  format::for_each_block(table, [&](format::CellBlock& block, int64_t) {
    plan.complete(block);
    for (size_t i = 0; i < plan.columns.size(); ++i)
      plan.columns[i].evidence->add(block.column(i), plan.columns[i].column);
    return true;
  });
}

[[noreturn]] void refuse_moved(int64_t row) {
  throw DataError({.problem = "this is not the row that was set aside",
                   .remedy = "Pass the --config that the File was loaded with, and leave row_number as it was",
                   .row = row});
}

[[noreturn]] void refuse_uncut(int64_t row, const std::vector<std::string>& sources) {
  throw DataError({.problem = "this record could not be cut into fields, so none can be read from the original",
                   .remedy = "Write these into \"row\" too, as null where there is no value: " + join(sources, ", "),
                   .row = row});
}

void fill(const ReadPlan& plan, format::Table& table, std::map<int64_t, WantedRow>& rows) {
  RecordWriter writer(plan);
  auto next = rows.begin();
  int64_t passed = 0;
  format::for_each_block(table, [&](format::CellBlock& block, int64_t lines_before) {
    plan.complete(block);
    for (; next != rows.end() && next->first <= passed + static_cast<int64_t>(block.rows()); ++next) {
      auto& [number, wanted] = *next;
      const auto row = static_cast<size_t>(number - passed - 1);
      const auto fault = std::ranges::find(block.faults(), row, &format::RowFault::row);
      const bool is_refused = fault != block.faults().end();
      const int64_t line = block.line(row) > 0 ? lines_before + block.line(row) : 0;
      if (line != wanted.line) refuse_moved(number);
      if (is_refused && fault->lacks_fields) refuse_uncut(number, wanted.sources);
      wanted.members = writer.members(is_refused ? fault->cells : cells_of(block, row), wanted.sources);
    }
    passed += static_cast<int64_t>(block.rows());
    return next != rows.end();
  });
  if (next != rows.end()) refuse_moved(next->first);
}

}  // namespace

void reread(const pipeline::Reading& reading, ReadOptions options, const store::Input& input,
            std::map<int64_t, WantedRow>& rows) {
  options.masks_secrets = true;
  ReadPlan plan(reading, options);
  try {
    survey(plan, *plan.open(input, kBlockBytes));
    fill(plan, *plan.open(input, kBlockBytes), rows);
  } catch (const DataError& error) {
    throw DataError(plan.presentable(error.fault(), Quoted::kOtherText));
  }
}

}  // namespace filedge::rows
