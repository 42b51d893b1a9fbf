// An open Parquet File, and the border between Arrow's errors and ours.
#pragma once

#include <memory>
#include <string_view>

#include "store/input.h"

namespace parquet {
class ColumnReader;
class FileMetaData;
class ParquetFileReader;
class RowGroupReader;
}  // namespace parquet

namespace filedge::format {

[[noreturn]] void refuse_damaged_parquet(std::string_view detail);

class Pages;

// Which values count their days before 15 October 1582 in the Julian calendar, as Spark 2 and Hive do.
struct JulianValues {
  bool dates = false;  // and timestamps of 64 bits
  bool int96 = false;
};

// One physical column of one row group.
struct ColumnChunk {
  std::shared_ptr<parquet::ColumnReader> reader;
  const Pages* pages;  // the reader's own
  JulianValues julian;
};

// Safe from several threads. Whatever Arrow allocates for it is followed by kPadding readable bytes.
class ParquetFile {
 public:
  // Reads the footer. Throws DataError, or what `input` throws.
  explicit ParquetFile(const store::Input& input);
  ~ParquetFile();

  const parquet::FileMetaData& metadata() const { return *metadata_; }
  std::shared_ptr<parquet::RowGroupReader> row_group(int index) const;
  ColumnChunk column(parquet::RowGroupReader& group, int index) const;

  // Call it in a catch block around any use of Arrow. Throws what the Input threw, if that was the cause, and
  // turns Arrow's own complaints into DataError.
  [[noreturn]] void rethrow() const;

 private:
  class Source;
  std::shared_ptr<Source> source_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  JulianValues julian_;
};

}  // namespace filedge::format
