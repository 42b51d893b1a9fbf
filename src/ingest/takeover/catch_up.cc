#include "ingest/takeover/catch_up.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "dest/delivery/facts.h"
#include "dest/delivery/names.h"
#include "format/rows/file_reader.h"
#include "ingest/load/describe.h"
#include "ingest/pipeline/redrop.h"

namespace filedge::ingest {
namespace {

// Enough for what may still be sent again, without reading years of Files.
constexpr size_t kMostFacts = 900;
constexpr size_t kMostFilesToRead = 3;

}  // namespace

dest::Facts learn_from(std::vector<std::pair<const ChosenFile*, std::string>> loaded, const dest::Ledger& ledger,
                       const pipeline::Pipeline& pipeline, const std::string& directory,
                       const std::string& canonical_directory) {
  std::ranges::sort(loaded, std::greater(), [&](const auto& file) { return ledger.at(file.second).position; });
  dest::Facts facts;
  SharedMemoryState memory_state = memory_state_of({});
  size_t read_count = 0;
  for (const auto& [file, hash] : loaded) {
    if (facts.size() < kMostFacts && pipeline.write_mode == pipeline::WriteMode::kAppend) {
      facts.emplace(delivery::path_fact(pipeline.name, storable(file->path)),
                    delivery::PathPast{{hash}, canonical_directory}.to_string());
    }
    const bool unpacks = facts.size() < kMostFacts && delivery::unpacked_name(file->path) != file->path;
    const bool reads =
        read_count < kMostFilesToRead && ledger.at(hash).row_count > 0 && !pipeline::is_redrop(pipeline, file->path);
    if (!unpacks && !reads) continue;
    const std::string path = join_path(directory, file->path);
    const auto pass_over = [&](const std::exception& error) {
      log::write(log::Level::kDebug, "pipeline.memory", fmt::format("{}: {}", printable(path), error.what()));
    };
    try {
      const store::Fingerprint fingerprint = store::fingerprint_file(path);
      if (fingerprint.sha256 != hash) continue;
      delivery::Delivery described{.hash = hash};
      DeliveredFile delivered(pipeline, path, fingerprint);
      describe_contents(described, delivered, pipeline);
      if (described.is_packed()) facts[delivery::text_fact(described.origin.text.sha256)] = hash;
      if (!reads) continue;
      ++read_count;
      const SharedMemoryState before = memory_state;
      memory_state = with_learned(memory_state, rows::learn_from(*delivered.open(), pipeline.reading.unchecked(),
                                                                 memory_state->facts, file->path));
      facts.merge(teachings(pipeline, hash, *before, *memory_state));
    } catch (const DataError& error) {
      pass_over(error);
    } catch (const store::FileChanged& change) {
      pass_over(change);
    } catch (const FileError& error) {
      pass_over(error);
    } catch (const store::Withheld& refusal) {
      pass_over(refusal);
    }
  }
  facts[delivery::memory_fact(pipeline.name)] = memory_state->text;
  return facts;
}

}  // namespace filedge::ingest
