#include "format/infer/advice.h"

#include "base/text.h"
#include "format/infer/first_member.h"
#include "format/regex/regex.h"
#include "format/text/text_source.h"

namespace filedge::infer {
namespace {

bool is_text_in(const char* encoding, pipeline::Reading reading, const store::Input& input) {
  reading.encoding = encoding;
  format::TextSource source({.reading = reading, .input = input});
  while (true) {
    const std::string_view text = source.peek_lines(1 << 20);
    if (text.empty()) return true;
    if (!format::is_utf8(text) || text.find('\0') != std::string_view::npos) return false;
    source.skip(text.size());
  }
}

// The bytes rule encodings out, but only the user can say which of the others is meant.
std::string advise_encoding(const pipeline::Reading& reading, const store::Input& input) {
  std::vector<std::string> flags;
  for (const char* encoding : {"utf-8", "cp1252", "shift_jis", "gb18030", "latin-1", "utf-16"}) {
    const bool is_wide = std::string_view(encoding) == "utf-16";
    if ((!is_wide || flags.empty()) && is_text_in(encoding, reading, input)) flags.emplace_back(encoding);
    if (flags == std::vector<std::string>{"utf-8"}) break;
  }
  if (flags.empty()) return "Pass --encoding with the File's own; it is none of the usual ones";
  return "Pass the File's own encoding. Its bytes allow --encoding " + join(flags, " or --encoding ");
}

// In order. A remedy names a setting as `csv: {skip_rows: 2}`, as `skip_rows: 2`, or by its key alone.
constexpr std::pair<const char*, const char*> kRewrites[] = {
    {R"(trailer: \{match: \.\.\.\}|\btrailer,)", "--trailer REGEX"},
    {R"(a footer, set csv: )", "a footer, set --trailer REGEX or csv: "},
    {R"(\{record_length: \.\.\.\}( to the length of one record)?)", "{record_length: with the length of one record}"},
    {R"((?:csv|excel|fixed_width): \{(\w+: .*?)\})", R"(\1)"},
    {R"( in (?:the|a) \w+: block)", ""},
    {R"(\bheader: false)", "--no-header"},
    {R"(\bskip_(rows|footer):?)", R"(--skip-\1)"},
    {R"(\brecord_length:?)", "--record-length"},
    {R"(\b(delimiter|quote|escape|encoding|format|sheet|binary|unit):)", R"(--\1)"},
    {"Correct source:, or set", "Set"},
    {" on the column, or leave it out", ""},
    {R"(start and width)", "--fields"},
    {R"(\bSet --)", "Pass --"},
    {R"(\bset --)", "pass --"},
};

}  // namespace

DataFault advise_flags(DataFault fault, const pipeline::Reading& reading, const store::Input& input) {
  const bool is_text = reading.format->is_text;
  if (is_text && fault.remedy.starts_with("Set encoding:")) {
    fault.remedy = advise_encoding(reading, FirstMember(input, reading.format).input());
    return fault;
  }
  for (const auto& [setting, flag] : kRewrites) format::compile_regex(setting).replace_all(fault.remedy, flag);
  return fault;
}

}  // namespace filedge::infer
