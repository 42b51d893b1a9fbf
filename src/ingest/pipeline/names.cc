#include "ingest/pipeline/names.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <iterator>

namespace filedge::pipeline {
namespace {

// PostgreSQL cuts a name at 63 bytes. The rest is room for a number.
constexpr size_t kLongestName = 57;

bool is_word_character(int32_t c) {
  const utf8proc_category_t category = utf8proc_category(c);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;  // letters, marks and numbers
}

std::string_view word_for(int32_t symbol) {
  switch (symbol) {
    case U'%': return "pct";
    case U'#': return "num";
    case U'$': return "usd";
    case U'€': return "eur";
    case U'£': return "gbp";
    default: return "";
  }
}

// In lower case, and as ASCII if that is what remains without its accents.
std::string plain_form(int32_t c) {
  constexpr int kOptions = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK;
  utf8proc_int32_t parts[32];
  const auto count = utf8proc_decompose_char(c, parts, std::ssize(parts),
                                             static_cast<utf8proc_option_t>(kOptions),  // NOLINT(*EnumCastOutOfRange)
                                             nullptr);
  std::string plain;
  for (utf8proc_ssize_t i = 0; i < count; ++i) {
    if (parts[i] < 0x80 && is_word_character(parts[i])) plain += static_cast<char>(parts[i]);
  }
  const bool is_loose_accent = c >= 0x300 && c < 0x370;
  if (!plain.empty() || is_loose_accent) return plain;
  utf8proc_uint8_t bytes[4];
  return {reinterpret_cast<const char*>(bytes), static_cast<size_t>(utf8proc_encode_char(utf8proc_tolower(c), bytes))};
}

}  // namespace

std::string usable_name(std::string_view name) {
  std::string usable;
  bool starts_word = false;
  int32_t previous = 0;
  while (!name.empty()) {
    int32_t c = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &c);
    name.remove_prefix(size > 0 ? size : 1);
    const bool is_letter = size > 0 && is_word_character(c);
    starts_word |= !is_letter || (utf8proc_isupper(c) != 0 && utf8proc_islower(previous) != 0);
    previous = size > 0 ? c : 0;

    std::string piece = is_letter ? plain_form(c) : std::string(word_for(c));
    if (piece.empty()) continue;
    if (usable.empty() && piece[0] >= '0' && piece[0] <= '9') piece.insert(0, "col_");
    if (!usable.empty() && starts_word) piece.insert(0, "_");
    if (usable.size() + piece.size() > kLongestName) break;
    usable += piece;
    starts_word = !is_letter;
  }
  return usable;
}

std::string DestNames::add(std::string_view source) {
  std::string stem = usable_name(source);
  if (stem.empty()) stem = "col";
  // PostgreSQL has columns of these names in every table.
  for (const char* own : {"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}) {
    if (stem == own) stem += '_';
  }
  std::string name = stem;
  for (int number = 2; !taken_.insert(name).second; ++number) name = fmt::format("{}_{}", stem, number);
  return name;
}

}  // namespace filedge::pipeline
