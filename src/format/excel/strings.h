// The texts of a workbook.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/buffer.h"
#include "format/excel/xml.h"

namespace filedge::format {

// Gathers one string from the elements inside its <si> or <is>: its runs, without their phonetic guides.
class RichText {
 public:
  void start(std::string_view name);
  void end(std::string_view name);
  // Throws DataError past the limit for a record.
  void text(std::string_view piece);

  const std::string& value() const { return value_; }
  void clear();

 private:
  std::string value_;
  size_t run_start_ = 0;
  bool in_text_ = false;
  bool in_phonetic_ = false;
};

// From `start` on, turns each _x000D_ into the character that it stands for.
void decode_escapes(std::string& text, size_t start);

[[noreturn]] void refuse_large_row();

// The one part of a workbook that has to be held in memory.
class SharedStrings {
 public:
  SharedStrings() = default;
  // Throws DataError past the limit.
  explicit SharedStrings(Archive::Member member);

  // Padded.
  std::optional<std::string_view> find(size_t index) const;

 private:
  class Reader;

  Buffer bytes_;
  std::vector<uint32_t> ends_;
};

}  // namespace filedge::format
