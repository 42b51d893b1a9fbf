#include "format/excel/strings.h"

#include <utf8proc.h>

#include <charconv>

#include "format/limits.h"

namespace filedge::format {
namespace {

constexpr size_t kMostSharedBytes = 256 << 20;
constexpr size_t kEscapeSize = 7;

std::optional<int32_t> leading_escape(std::string_view text) {
  if (text.size() < kEscapeSize || !text.starts_with("_x") || text[kEscapeSize - 1] != '_') return std::nullopt;
  uint16_t unit = 0;
  const auto [end, error] = std::from_chars(&text[2], &text[kEscapeSize - 1], unit, 16);
  return end == &text[kEscapeSize - 1] ? std::optional<int32_t>(unit) : std::nullopt;
}

bool is_surrogate(int32_t unit, int32_t first) { return unit >= first && unit < first + 0x400; }

// Half of a pair is no character, and stays as it was written.
std::optional<int32_t> take_escaped_character(std::string_view& text) {
  const auto unit = leading_escape(text);
  if (!unit || is_surrogate(*unit, 0xDC00)) return std::nullopt;
  if (!is_surrogate(*unit, 0xD800)) {
    text.remove_prefix(kEscapeSize);
    return unit;
  }
  const auto low = leading_escape(text.substr(kEscapeSize));
  if (!low || !is_surrogate(*low, 0xDC00)) return std::nullopt;
  text.remove_prefix(2 * kEscapeSize);
  return 0x10000 + ((*unit - 0xD800) << 10) + (*low - 0xDC00);
}

}  // namespace

void decode_escapes(std::string& text, size_t start) {
  start = text.find("_x", start);
  if (start == std::string::npos) return;
  const std::string written = text.substr(start);
  text.resize(start);
  for (std::string_view rest = written; !rest.empty();) {
    if (const auto character = take_escaped_character(rest)) {
      utf8proc_uint8_t bytes[4];
      text.append(reinterpret_cast<const char*>(bytes), utf8proc_encode_char(*character, bytes));
    } else {
      text += rest[0];
      rest.remove_prefix(1);
    }
  }
}

void refuse_large_row() {
  throw DataError({.problem = "a row holds more text than the limit of 64 MiB", .remedy = "Have the text shortened"});
}

void RichText::start(std::string_view name) {
  if (name == "rPh") in_phonetic_ = true;
  in_text_ = name == "t" && !in_phonetic_;
  run_start_ = value_.size();
}

void RichText::end(std::string_view name) {
  if (in_text_) decode_escapes(value_, run_start_);
  in_text_ = false;
  if (name == "rPh") in_phonetic_ = false;
}

void RichText::text(std::string_view piece) {
  if (!in_text_) return;
  if (value_.size() + piece.size() > kMostRecordBytes) refuse_large_row();
  value_ += piece;
}

void RichText::clear() {
  value_.clear();
  in_text_ = in_phonetic_ = false;
}

class SharedStrings::Reader : public XmlHandler {
 public:
  explicit Reader(SharedStrings& strings) : strings_(strings) {}

  void start(std::string_view name, Attributes /*attributes*/) override { item_.start(name); }
  void text(std::string_view piece) override { item_.text(piece); }

  void end(std::string_view name) override {
    item_.end(name);
    if (name != "si") return;
    const size_t size = strings_.bytes_.size() + item_.value().size();
    if (size + strings_.ends_.size() * sizeof(uint32_t) > kMostSharedBytes) {
      throw DataError({.problem = "the workbook's shared strings are larger than the limit of 256 MiB",
                       .remedy = "Have it split, or sent as CSV"});
    }
    strings_.bytes_.append(item_.value());
    strings_.ends_.push_back(static_cast<uint32_t>(size));
    item_.clear();
  }

 private:
  SharedStrings& strings_;
  RichText item_;
};

SharedStrings::SharedStrings(Archive::Member member) {
  Reader reader(*this);
  read_xml(std::move(member), reader);
}

std::optional<std::string_view> SharedStrings::find(size_t index) const {
  if (index >= ends_.size()) return std::nullopt;
  const size_t start = index == 0 ? 0 : ends_[index - 1];
  return bytes_.view().substr(start, ends_[index] - start);
}

}  // namespace filedge::format
