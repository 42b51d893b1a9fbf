// The pages of one column of one row group, on their way from the File to Arrow's decoders.
#pragma once

#include <parquet/column_reader.h>

#include <memory>
#include <optional>

namespace filedge::format {

class Pages : public parquet::PageReader {
 public:
  Pages(std::unique_ptr<parquet::PageReader> stored, bool hold_text)
      : stored_(std::move(stored)), hold_text_(hold_text) {}

  // It lasts until the next call.
  std::shared_ptr<parquet::Page> NextPage() override;  // NOLINT(readability-identifier-naming)
  void set_max_page_header_size(uint32_t size) override { stored_->set_max_page_header_size(size); }

  // Of the last page: whether its values lie in it one after another, each behind its length,
  bool is_plain() const { return encoding_ == parquet::Encoding::PLAIN; }
  // and whether they come from a dictionary all of whose entries are UTF-8 without a NUL character.
  bool is_from_text_dictionary() const;

 private:
  std::unique_ptr<parquet::PageReader> stored_;
  bool hold_text_;
  bool dictionary_is_text_ = false;
  parquet::Encoding::type encoding_ = parquet::Encoding::UNKNOWN;
};

}  // namespace filedge::format
