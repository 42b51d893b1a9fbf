#include "format/parquet/module/pages.h"

#include <arrow/buffer.h>
#include <parquet/column_page.h>

#include "format/cell.h"

namespace filedge::format {
namespace {

using parquet::Encoding;
using parquet::PageType;

std::string_view bytes_of(const parquet::Page& page) {
  return {reinterpret_cast<const char*>(page.data()), static_cast<size_t>(page.size())};
}

bool are_all_text(std::string_view entries) {
  uint32_t size = 0;
  while (entries.size() >= sizeof size) {
    entries.copy(reinterpret_cast<char*>(&size), sizeof size);
    entries.remove_prefix(sizeof size);
    if (size > entries.size()) return false;
    const std::string_view entry = entries.substr(0, size);
    if (!is_utf8(entry) || entry.find('\0') != std::string_view::npos) return false;
    entries.remove_prefix(size);
  }
  return true;
}

}  // namespace

std::shared_ptr<parquet::Page> Pages::NextPage() {
  std::shared_ptr<parquet::Page> page = stored_->NextPage();
  if (page == nullptr) return page;
  if (page->type() == PageType::DICTIONARY_PAGE) {
    dictionary_is_text_ = hold_text_ && are_all_text(bytes_of(*page));
  } else if (page->type() == PageType::DATA_PAGE || page->type() == PageType::DATA_PAGE_V2) {
    encoding_ = static_cast<const parquet::DataPage&>(*page).encoding();
  }
  return page;
}

bool Pages::is_from_text_dictionary() const {
  return dictionary_is_text_ && (encoding_ == Encoding::RLE_DICTIONARY || encoding_ == Encoding::PLAIN_DICTIONARY);
}

}  // namespace filedge::format
