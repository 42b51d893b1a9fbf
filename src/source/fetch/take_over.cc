#include "source/fetch/take_over.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/log.h"
#include "base/text.h"
#include "format/manifest/manifest.h"
#include "format/manifest/writer.h"
#include "format/ndjson/each_line.h"
#include "format/ndjson/json_parser.h"
#include "source/fetch/file_names.h"
#include "source/fetch/frontier.h"

namespace filedge::fetch {
namespace {

struct LandedFile {
  std::string name;
  std::optional<std::string> from;
  std::optional<std::string> to;
  bool is_ours = false;
};

// The source's Files whose range starts or ends at `cursor`; without a cursor, all of them.
std::vector<LandedFile> files_at(const std::optional<std::string>& cursor, const ApiSource& source,
                                 const landing::Folder& watched) {
  std::vector<LandedFile> files;
  for (const std::string& name : watched.names_starting_with(name_prefix(source))) {
    if (!name.ends_with(manifest::kSuffix) || (cursor && name.find(name_part(cursor)) == std::string::npos)) continue;
    const std::string text = watched.read(name, manifest::kLargestBytes).value_or("");
    const manifest::Outcome outcome = manifest::parse(text);
    const auto* sidecar = std::get_if<manifest::Manifest>(&outcome);
    if (sidecar == nullptr || sidecar->source_name != source.name || !sidecar->source_range) continue;
    const JsonView range(*sidecar->source_range);
    if (!range.find("from") || !range.find("to")) continue;
    LandedFile file{name.substr(0, name.size() - manifest::kSuffix.size()), range.find("from")->scalar(),
                    range.find("to")->scalar(), !manifest::recorded_in(text).content_hash.empty()};
    if (!cursor || file.from == cursor || file.to == cursor) files.push_back(std::move(file));
  }
  return files;
}

void admit_records_of(const std::string& name, const landing::Folder& watched, Frontier& frontier) {
  auto bytes = watched.read(name);
  if (!bytes) return;
  format::JsonParser parser;
  frontier.restart();
  format::for_each_line(*store::memory_input(name, std::move(*bytes)), [&](std::string_view line) {
    if (parser.check_value(line) != format::JsonFlaw::kNone) return;
    const std::string minified = minify(line);
    frontier.admit_landed(JsonView(minified));
  });
}

}  // namespace

Position take_over(const ApiSource& source, const State& state, const landing::Folder& watched) {
  const std::optional<std::string>& cursor = state.position.cursor;
  std::vector<LandedFile> files = files_at(cursor, source, watched);
  if (std::ranges::any_of(files, &LandedFile::is_ours)) {
    if (state.origin != State::Origin::kMissing) return state.position;
    throw ConfigError(fmt::format(
        R"(Files of this source have landed, but {} is missing, so their records would land again. Restore it, or )"
        R"(write {{"cursor": "VALUE"}} there to fetch what follows that value, or {{"cursor": null}} to fetch all.)",
        quote(state_path(source))));
  }
  if (!cursor && state.origin != State::Origin::kMissing) return state.position;

  // The File that brought the cursor to its value has the records at that value.
  const auto reached = std::ranges::find_if(files, [&](const LandedFile& file) { return file.from != cursor; });
  const bool has_reached = cursor && reached != files.end();
  Frontier frontier(source, Position::past(has_reached ? reached->from : cursor));
  for (const LandedFile& file : files) admit_records_of(file.name, watched, frontier);
  Position position = frontier.take_position();
  position.floor = position.after;  // earlier Files may have had any record up to there
  // A manifest may have outlasted its File.
  const auto value = [&](const std::string& text) { return CursorValue(text, source.cursor.type); };
  if (cursor && (!position.cursor || value(*position.cursor) < value(*cursor))) position = state.position;
  if (cursor && position.unlisted.empty()) {
    log::info("fetch.taken_over", fmt::format("going on from the cursor {}; all records at that value count as landed.",
                                              quote(*position.cursor)));
  }
  return position;
}

}  // namespace filedge::fetch
