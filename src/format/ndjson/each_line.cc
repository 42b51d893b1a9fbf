#include "format/ndjson/each_line.h"

#include "format/ndjson/ndjson.h"
#include "format/text/lines.h"
#include "format/text/text_source.h"

namespace filedge::format {

void for_each_line(const store::Input& input, const std::function<void(std::string_view)>& take) {
  const pipeline::Reading reading{.format = &kNdjson};
  TextSource source({.reading = reading, .input = input});
  while (const auto chunk =
             source.next_chunk([](std::string_view text, bool at_end) { return cut_lines(text, at_end, 0); })) {
    for (LineReader lines(chunk->text); const auto line = lines.next();) take(*line);
  }
}

}  // namespace filedge::format
