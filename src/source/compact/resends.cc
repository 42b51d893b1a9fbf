#include "source/compact/resends.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "store/store.h"

namespace filedge::compact {

int64_t Resends::old_record_count(const InputFile& file) {
  if (file.has_offsets() || file.record_count() == 0) return 0;
  const std::vector<Taking>& history = journal_.history_of(file.name());
  const std::vector<std::string> loaded = loaded_.hashes_under(file.name());
  const bool is_name_known = !history.empty() || !loaded.empty();
  const auto was_this_file = [&](const Beginning& beginning) {
    return (!history.empty() && history.back().text_hash == beginning.hash) ||
           std::ranges::count(loaded, beginning.hash) > 0;
  };
  // Under another name it may be a log that was rotated. But Files may well begin with one and the same line.
  const auto beginning = longest_known_beginning(
      file.bytes(), [&](uint64_t size) { return is_name_known || journal_.contents().holds_size(size); },
      [&](const Beginning& each) {
        return was_this_file(each) || (each.record_count > 1 && journal_.contents().holds(each.hash));
      });

  if (beginning && was_this_file(*beginning)) return beginning->record_count;
  if (beginning) {
    refuse(fmt::format("its first {} are those of a File that was compacted before",
                       count_of(beginning->record_count, "record")));
  } else if (!history.empty()) {
    refuse_common_lines(file, history);
  } else if (!loaded.empty()) {
    refuse("a run has loaded other bytes under this name, and nothing tells whether this File repeats their lines");
  }
  return 0;
}

void Resends::refuse_common_lines(const InputFile& file, const std::vector<Taking>& history) {
  if (request_.append_resends) return;
  LineHashes own = file.line_hashes();
  std::ranges::sort(own);
  for (const Taking& taking : history) {
    if (taking.record_count == 0) continue;
    const std::string batch = quote(journal_.landed(taking.batch).name.plain());
    const std::optional<LineHashes>& lines = lines_of(taking.batch);
    if (!lines || std::ssize(*lines) < taking.first_record + taking.record_count) {
      if (&taking != &history.back()) continue;
      return refuse(
          fmt::format("other bytes under this name went into {}, which is gone, so nothing tells whether this File "
                      "repeats their lines",
                      batch));
    }
    const auto common = std::ranges::count_if(std::span(*lines).subspan(taking.first_record, taking.record_count),
                                              [&](uint64_t line) { return std::ranges::binary_search(own, line); });
    if (common > 0) {
      return refuse(fmt::format("it repeats {} that went into {} under this name", count_of(common, "line"), batch));
    }
  }
}

// Where the journal has no hashes of a batch's lines, the batch itself may still be there.
const std::optional<LineHashes>& Resends::lines_of(size_t batch) {
  const auto [entry, is_first] = lines_.try_emplace(batch);
  if (!is_first) return entry->second;
  const LandedBatch& landed = journal_.landed(batch);
  entry->second = journal_.read_line_hashes(landed.name);
  if (entry->second || !store::stamp_of(join_path(request_.output, landed.name.plain()))) return entry->second;
  InputFile file(request_.output, landed.name.plain());
  if (file.hash() != landed.hash) return entry->second;
  format::JsonParser parser;
  file.check(parser);
  return entry->second = file.line_hashes();
}

void Resends::refuse(const std::string& problem) const {
  if (request_.append_resends) return;
  throw DataError({.problem = problem,
                   .remedy = "Send only the new lines, under a new name; or, if every line is meant as a new record, "
                             "add --resend append"});
}

}  // namespace filedge::compact
