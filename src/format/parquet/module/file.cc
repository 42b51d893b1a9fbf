#include "format/parquet/module/file.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/text.h"
#include "format/buffer.h"
#include "format/parquet/module/footer.h"
#include "format/parquet/module/pages.h"

namespace filedge::format {
namespace {

constexpr int64_t kMostPageBytes = 512 << 20;
constexpr std::string_view kPageTooLarge = "a page needs more memory than the limit of 512 MiB";

// Pads every allocation, and does not believe a page that claims to be huge.
class PagePool : public arrow::ProxyMemoryPool {
 public:
  // Arrow's default allocator reserves a gigabyte of addresses at a time.
  PagePool() : ProxyMemoryPool(arrow::system_memory_pool()) {}

  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    if (size > kMostPageBytes) return arrow::Status::CapacityError(kPageTooLarge);
    return ProxyMemoryPool::Allocate(padded(size), alignment, out);
  }

  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment, uint8_t** bytes) override {
    if (new_size > kMostPageBytes) return arrow::Status::CapacityError(kPageTooLarge);
    return ProxyMemoryPool::Reallocate(padded(old_size), padded(new_size), alignment, bytes);
  }

  void Free(uint8_t* bytes, int64_t size, int64_t alignment) override {
    ProxyMemoryPool::Free(bytes, padded(size), alignment);
  }

 private:
  static int64_t padded(int64_t size) { return size < 0 ? size : size + int64_t{kPadding}; }
};

arrow::MemoryPool* page_pool() {
  static PagePool pool;
  return &pool;
}

parquet::ReaderProperties reader_properties() {
  parquet::ReaderProperties properties(page_pool());
  properties.set_page_checksum_verification(true);
  // Page by page, so that memory does not follow the size of a row group.
  properties.enable_buffered_stream();
  properties.set_buffer_size(store::kReadAlignment);
  return properties;
}

JulianValues find_julian_values(const parquet::FileMetaData& metadata) {
  const auto& keys = metadata.key_value_metadata();
  if (!keys) return {};
  if (keys->Get("writer.date.proleptic").ValueOr("") == "false") return {true, true};
  // The oldest releases of Spark did not give their version.
  const bool is_by_spark =
      keys->Contains("org.apache.spark.sql.parquet.row.metadata") && metadata.created_by().starts_with("parquet-mr");
  const std::string version = keys->Get("org.apache.spark.version").ValueOr(is_by_spark ? "2" : "");
  const auto is_before = [&](const char* release) { return !version.empty() && natural_less(version, release); };
  return {.dates = is_before("3.0") || keys->Contains("org.apache.spark.legacyDateTime"),
          .int96 = is_before("3.1") || keys->Contains("org.apache.spark.legacyINT96")};
}

}  // namespace

class ParquetFile::Source : public arrow::io::RandomAccessFile {
 public:
  explicit Source(const store::Input& input) : input_(input) {}

  arrow::Result<int64_t> ReadAt(int64_t offset, int64_t size, void* out) override {
    if (offset < 0 || size < 0) return arrow::Status::IOError("an offset is negative");
    try {
      return static_cast<int64_t>(input_.read_at(offset, std::span(static_cast<char*>(out), size)));
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
      return arrow::Status::IOError("the File cannot be read");
    }
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset, int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(size, page_pool()));
    ARROW_ASSIGN_OR_RAISE(const int64_t count, ReadAt(offset, size, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(count, /*shrink_to_fit=*/false));
    return std::shared_ptr<arrow::Buffer>(std::move(buffer));
  }

  arrow::Result<int64_t> GetSize() override { return static_cast<int64_t>(input_.size()); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  // The Parquet reader keeps no position.
  arrow::Result<int64_t> Tell() const override { return arrow::Status::NotImplemented("Tell"); }
  arrow::Status Seek(int64_t) override { return arrow::Status::NotImplemented("Seek"); }
  arrow::Result<int64_t> Read(int64_t, void*) override { return arrow::Status::NotImplemented("Read"); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t) override { return arrow::Status::NotImplemented("Read"); }

  void rethrow_failure() {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const store::Input& input_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

void refuse_damaged_parquet(std::string_view detail) {
  constexpr size_t kLongestDetail = 200;
  throw DataError({.problem = "the Parquet File is damaged (" + printable(trim(detail.substr(0, kLongestDetail))) + ")",
                   .remedy = "Have it written and sent again"});
}

ParquetFile::ParquetFile(const store::Input& input) : source_(std::make_shared<Source>(input)) {
  check_footer(input);
  try {
    reader_ = parquet::ParquetFileReader::Open(source_, reader_properties());
    metadata_ = reader_->metadata();
    julian_ = find_julian_values(*metadata_);
  } catch (...) {
    rethrow();
  }
}

ParquetFile::~ParquetFile() = default;

std::shared_ptr<parquet::RowGroupReader> ParquetFile::row_group(int index) const { return reader_->RowGroup(index); }

ColumnChunk ParquetFile::column(parquet::RowGroupReader& group, int index) const {
  const parquet::ColumnDescriptor* column = metadata_->schema()->Column(index);
  auto pages =
      std::make_unique<Pages>(group.GetColumnPageReader(index), column->physical_type() == parquet::Type::BYTE_ARRAY);
  const Pages* own = pages.get();
  return {parquet::ColumnReader::Make(column, std::move(pages), page_pool()), own, julian_};
}

void ParquetFile::rethrow() const {
  source_->rethrow_failure();
  try {
    throw;
  } catch (const DataError&) {
    throw;
  } catch (const std::exception& error) {
    const std::string_view detail = error.what();
    if (detail.find(kPageTooLarge) == std::string_view::npos) refuse_damaged_parquet(detail);
    throw DataError({.problem = std::string(kPageTooLarge), .remedy = "Have the File written with smaller pages"});
  }
}

}  // namespace filedge::format
