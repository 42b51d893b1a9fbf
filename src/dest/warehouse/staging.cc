#include "dest/warehouse/staging.h"

#include <fmt/format.h>

#include <future>
#include <numeric>
#include <utility>

#include "base/crash_point.h"
#include "base/stop.h"
#include "dest/arrow_export.h"
#include "dest/protocol/stage.h"
#include "dest/warehouse/parquet_writer.h"

namespace filedge::dest::warehouse {
namespace {

using pipeline::ColumnType;
using pipeline::TypeId;

std::vector<ColumnType> staged_types(const pipeline::Pipeline& pipeline) {
  std::vector<ColumnType> types;
  for (const pipeline::Column& column : pipeline.reading.columns) {
    const ColumnType type = column.stored_type();
    types.push_back(type.id == TypeId::kDate || type.id == TypeId::kTimestamp ? ColumnType{TypeId::kInteger} : type);
  }
  types.resize(types.size() + stage_columns(pipeline).size(), {TypeId::kInteger});
  return types;
}

// Days have 32 bits in a batch. The wider copy starts on the same bit of a validity byte, so those can be shared.
void widen_dates(rows::Batch& batch) {
  for (rows::ColumnView& column : batch.columns) {
    if (column.type.id != TypeId::kDate) continue;
    using Memory = std::pair<std::shared_ptr<const void>, std::vector<int64_t>>;
    const size_t lead = column.offset % 8;
    const auto memory = std::make_shared<Memory>(batch.memory, std::vector<int64_t>(lead + batch.size));
    for (size_t row = 0; row < batch.size; ++row) memory->second[lead + row] = column.days(row);
    column = {.type = {TypeId::kInteger},
              .validity = column.validity ? column.validity + column.offset / 8 : nullptr,
              .values = memory->second.data(),
              .offset = lead};
    batch.memory = memory;
  }
}

// The Files' batches, one after another, in the Stage's columns.
class StagedBatches {
 public:
  StagedBatches(const std::vector<const Load*>& loads, size_t stage_column_count)
      : loads_(loads), stage_column_count_(stage_column_count), counts_(loads.size()) {
    for (const Load* load : loads) load->rows->rewind();
  }

  std::optional<rows::Batch> next() {
    throw_if_stop_requested();
    for (; current_ < loads_.size(); ++current_) {
      std::optional<rows::Batch> batch = loads_[current_]->rows->next();
      if (!batch) continue;
      crash_point("dest.writing_rows");
      counts_[current_] += static_cast<int64_t>(batch->size);
      return staged(std::move(*batch));
    }
    return std::nullopt;
  }

  const std::vector<int64_t>& counts() const { return counts_; }

 private:
  rows::Batch staged(rows::Batch batch) const {
    batch = with_stage_columns(batch, *loads_[current_], stage_column_count_);
    widen_dates(batch);
    return batch;
  }

  const std::vector<const Load*>& loads_;
  size_t stage_column_count_;
  std::vector<int64_t> counts_;
  size_t current_ = 0;
};

}  // namespace

Staged stage_rows(Service& service, const pipeline::Pipeline& pipeline, const std::vector<const Load*>& loads) {
  const std::vector<ColumnType> types = staged_types(pipeline);
  StagedBatches batches(loads, stage_columns(pipeline).size());
  std::optional<rows::Batch> ahead = batches.next();
  const std::unique_ptr<Upload> upload = service.start_upload(types);

  // One row group travels while the next is encoded.
  std::future<void> sending;
  uint64_t part_bytes = 0;
  const ByteSink sink = [&](std::string bytes, bool is_last) {
    part_bytes = is_last ? 0 : part_bytes + bytes.size();
    if (sending.valid()) sending.get();
    sending = std::async(std::launch::async, &Upload::add, upload.get(), std::move(bytes), is_last);
  };

  do {
    BatchFeed feed;
    for (const ColumnType& type : types) feed.fields.push_back({fmt::format("c{}", feed.fields.size()), type});
    feed.next_batch = [&]() -> std::optional<rows::Batch> {
      if (!ahead || part_bytes >= upload->part_bytes()) return std::nullopt;
      return std::exchange(ahead, batches.next());
    };
    ArrowArrayStream stream = export_stream(feed);
    try {
      write_parquet(stream, sink);
    } catch (const std::runtime_error&) {
      if (!feed.failure) throw;
    }
    if (feed.failure) std::rethrow_exception(feed.failure);
  } while (ahead);
  sending.get();
  return {upload->finish(std::reduce(batches.counts().begin(), batches.counts().end())), batches.counts()};
}

}  // namespace filedge::dest::warehouse
