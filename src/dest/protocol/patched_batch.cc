#include "dest/protocol/patched_batch.h"

#include <deque>
#include <memory>
#include <set>

#include "format/buffer.h"

namespace filedge::dest {
namespace {

// Databases take a batch's text with 32-bit offsets.
constexpr size_t kMostTextBytes = INT32_MAX;

struct Memory {
  std::shared_ptr<const void> earlier;
  std::vector<rows::Operation> operations;
  std::deque<std::string> texts;
  std::deque<std::vector<int32_t>> ends;
  std::deque<std::vector<uint8_t>> validities;
  std::deque<std::vector<int64_t>> integers;
};

using Changes = std::map<size_t, const std::optional<std::string>*>;  // by row

rows::ColumnView with_texts(const rows::ColumnView& column, size_t size, const Changes& changes, Memory& memory) {
  std::string& text = memory.texts.emplace_back();
  std::vector<int32_t>& ends = memory.ends.emplace_back(size + 1);
  std::vector<uint8_t>& validity = memory.validities.emplace_back(size / 8 + format::kPadding);
  for (size_t row = 0; row < size; ++row) {
    const auto change = changes.find(row);
    if (change == changes.end() ? !column.is_null(row) : change->second->has_value()) {
      text += change == changes.end() ? column.string(row) : **change->second;
      validity[row / 8] |= 1 << row % 8;
    }
    if (text.size() > kMostTextBytes) {
      throw DataError({.problem = "the long values that its changes keep take over 2 GB in one batch",
                       .remedy = "Set batch_size: 100 in the pipeline"});
    }
    ends[row + 1] = static_cast<int32_t>(text.size());
  }
  text.append(format::kPadding, '\0');
  return {.type = column.type, .validity = validity.data(), .values = ends.data(), .text = text.data()};
}

// For a column without NULLs.
rows::ColumnView with_integers(const rows::ColumnView& column, size_t size,
                               const std::map<size_t, const Patch*>& patches, int64_t LogPlace::* part,
                               Memory& memory) {
  std::vector<int64_t>& values = memory.integers.emplace_back(size);
  for (size_t row = 0; row < size; ++row) values[row] = column.integer(row);
  for (const auto& [row, patch] : patches) values[row] = patch->place.*part;
  return {.type = column.type, .values = values.data()};
}

}  // namespace

rows::Batch patched(rows::Batch batch, std::vector<rows::Operation> operations,
                    const std::map<size_t, const Patch*>& patches, const pipeline::Reading& reading) {
  const auto memory = std::make_shared<Memory>(std::move(batch.memory), std::move(operations));
  std::map<size_t, Changes> by_column;
  std::deque<std::optional<std::string>> logs;
  for (const auto& [row, patch] : patches) {
    memory->operations[row] = patch->operation;
    for (const auto& [column, text] : patch->texts) by_column[column][row] = &text;
    by_column[reading.sequence[0]][row] = &logs.emplace_back(patch->place.log);
  }
  for (const auto& [column, changes] : by_column)
    batch.columns[column] = with_texts(batch.columns[column], batch.size, changes, *memory);
  for (const auto& [at, part] : {std::pair(1, &LogPlace::offset), {2, &LogPlace::micros}}) {
    rows::ColumnView& column = batch.columns[reading.sequence[at]];
    if (!patches.empty()) column = with_integers(column, batch.size, patches, part, *memory);
  }
  batch.operations = memory->operations.data();
  batch.memory = memory;
  return batch;
}

}  // namespace filedge::dest
