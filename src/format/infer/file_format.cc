#include "format/infer/file_format.h"

#include "format/container/members.h"
#include "format/csv/csv.h"
#include "format/excel/excel.h"
#include "format/format.h"
#include "format/infer/first_member.h"
#include "format/ndjson/ndjson.h"
#include "format/parquet/parquet.h"
#include "format/regex/regex.h"
#include "format/text/text_source.h"
#include "store/store.h"

namespace filedge::infer {
namespace {

using format::Format;

const format::Format* format_by_name(const std::string& name) {
  // The Excel reader says what the other kinds of workbook are.
  return format::names_another_workbook(name) ? &format::kExcel : format::format_by_extension(name);
}

const Format* format_of_text(const store::Input& input, const std::optional<std::string>& encoding) {
  constexpr size_t kStartBytes = 1'024;
  const pipeline::Reading reading{.format = &format::kCsv, .encoding = encoding};
  format::TextSource source({.reading = reading, .input = input});
  return format::compile_regex(R"(^\s*(\[\s*\[|(\[\s*)?\{\s*["}]))").is_in(source.peek(kStartBytes)) ? &format::kNdjson
                                                                                                     : &format::kCsv;
}

}  // namespace

const Format* format_of(const std::string& path, const std::optional<std::string>& encoding) {
  if (const auto* format = format_by_name(path)) return format;
  const auto input = store::open_input(path);
  for (const std::string& member : format::member_names(*input)) {
    if (const auto* format = format_by_name(member)) return format;
  }
  const FirstMember first(*input, nullptr);
  std::string start(4, '\0');
  first.input().read_at(0, start);
  if (start == "PAR1") return &format::kParquet;
  return start == "PK\3\4" ? &format::kExcel : format_of_text(first.input(), encoding);
}

}  // namespace filedge::infer
