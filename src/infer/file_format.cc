#include "infer/file_format.h"

#include "infer/first_member.h"
#include "pipeline/extensions.h"
#include "read/regex/regex.h"
#include "read/text/text_source.h"
#include "read/zip/members.h"

namespace filedge::infer {
namespace {

using pipeline::Format;

std::optional<Format> format_by_name(const std::string& name) {
  // The Excel reader says what the other kinds of workbook are.
  return pipeline::names_another_workbook(name) ? Format::kExcel : pipeline::format_by_extension(name);
}

Format format_of_text(const store::Input& input, const std::optional<std::string>& encoding) {
  constexpr size_t kStartBytes = 1'024;
  const pipeline::Reading reading{.encoding = encoding};
  read::TextSource source({.reading = reading, .input = input});
  return read::compile_regex(R"(^\s*(\[\s*\[|(\[\s*)?\{\s*["}]))").is_in(source.peek(kStartBytes)) ? Format::kNdjson
                                                                                                   : Format::kCsv;
}

}  // namespace

Format format_of(const std::string& path, const std::optional<std::string>& encoding) {
  if (const auto format = format_by_name(path)) return *format;
  const auto input = store::open_input(path);
  for (const std::string& member : read::member_names(*input)) {
    if (const auto format = format_by_name(member)) return *format;
  }
  const FirstMember first(*input, std::nullopt);
  std::string start(4, '\0');
  first.input().read_at(0, start);
  if (start == "PAR1") return Format::kParquet;
  return start == "PK\3\4" ? Format::kExcel : format_of_text(first.input(), encoding);
}

}  // namespace filedge::infer
