#include "format/excel/other_kinds.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/text.h"

namespace filedge::format {
namespace {

constexpr std::string_view kCompoundFileMagic = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

[[noreturn]] void refuse_kind(const std::string& kind, std::string remedy = "Re-save it as .xlsx in Excel") {
  throw DataError({.problem = "this is " + kind, .remedy = std::move(remedy)});
}

std::string read_some(const store::Input& input, uint64_t offset) {
  std::string bytes(store::kReadAlignment, '\0');
  bytes.resize(input.read_at(offset, bytes));
  return bytes;
}

// An encrypted workbook has the same wrapper as an .xls. The names of the streams inside tell them apart.
bool is_encrypted(const store::Input& input, std::string head) {
  constexpr size_t kSectorShiftAt = 30;
  constexpr size_t kDirectorySectorAt = 48;
  if (head.size() >= kDirectorySectorAt + sizeof(uint32_t)) {
    uint32_t sector = 0;
    std::memcpy(&sector, &head[kDirectorySectorAt], sizeof sector);
    head += read_some(input, (uint64_t{sector} + 1) << (head[kSectorShiftAt] & 0xF));
  }
  std::erase(head, '\0');  // the names are UTF-16
  return std::ranges::any_of(std::initializer_list<const char*>{"EncryptedPackage", "EncryptionInfo", "\6DataSpaces"},
                             [&](const char* name) { return head.find(name) != std::string::npos; });
}

}  // namespace

const store::Input* require_zip(const store::Input& input) {
  const std::string head = read_some(input, 0);
  if (starts_like_zip(head)) return &input;
  if (head.empty()) refuse_kind("an empty file, not a workbook", "Have it sent again");
  if (head.starts_with(kCompoundFileMagic)) {
    if (!is_encrypted(input, head)) refuse_kind("an Excel 97-2003 workbook (.xls), which Filedge does not read");
    refuse_kind("an encrypted workbook", "Re-save it as .xlsx without a password or sensitivity label");
  }
  if (trim(std::string_view(head).substr(head.starts_with("\uFEFF") ? 3 : 0)).starts_with('<')) {
    refuse_kind("an HTML or XML page, as some systems export under the name .xls, and not an .xlsx workbook");
  }
  refuse_kind("not an .xlsx workbook", "If it is text, set format: csv; else re-save it as .xlsx in Excel");
}

void refuse_other_zip(const Archive& archive) {
  if (archive.has("xl/workbook.bin")) refuse_kind("an Excel binary workbook (.xlsb), which Filedge does not read");
  if (archive.has("content.xml") || archive.has("mimetype")) {
    refuse_kind("an OpenDocument spreadsheet (.ods), which Filedge does not read");
  }
  refuse_kind("a zip file that neither is an .xlsx workbook nor holds one", "Correct format:, or re-save it as .xlsx");
}

}  // namespace filedge::format
