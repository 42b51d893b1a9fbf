#include "source/queue/checkpoint.h"

#include "base/json.h"
#include "base/text.h"

namespace filedge::queue {
namespace {

// Covers the layout of a File's lines too: a change there would change the hashes of an intent.
constexpr int kVersion = 1;

Json json_of_intent(const Checkpoint& checkpoint) {
  Json files = Json::array();
  for (const Cut& cut : checkpoint.intent) files.push_back({cut.start, cut.end, cut.hash});
  return {{"format", checkpoint.encoding.format},
          {"gzip", checkpoint.encoding.gzip},
          {"keep_tombstones", checkpoint.encoding.keep_tombstones},
          {"files", files}};
}

void read_intent(const Json& intent, Checkpoint& checkpoint) {
  checkpoint.encoding = {intent.at("format"), intent.at("gzip"), intent.at("keep_tombstones")};
  for (const Json& file : intent.at("files")) checkpoint.intent.push_back({file.at(0), file.at(1), file.at(2)});
}

}  // namespace

Commit commit_of(const Checkpoint& checkpoint) {
  Json metadata = {{"filedge", kVersion},
                   {"topic_id", checkpoint.topic_id},
                   {"offset", checkpoint.offset},
                   {"range_start", checkpoint.range_start}};
  if (const auto& last = checkpoint.last_message) metadata["last_message"] = {last->offset, last->epoch};
  if (checkpoint.truncations > 0) metadata["truncations"] = checkpoint.truncations;
  if (!checkpoint.intent.empty()) metadata["intent"] = json_of_intent(checkpoint);
  return {checkpoint.offset, dump_json(metadata)};
}

Checkpoint checkpoint_in(const Commit& commit) {
  Checkpoint checkpoint{.offset = commit.offset, .range_start = commit.offset, .is_ours = false};
  const Json metadata = Json::parse(commit.metadata, nullptr, /*allow_exceptions=*/false);
  if (!metadata.contains("filedge")) return checkpoint;
  try {
    refuse_later_format("the metadata of this consumer group's offsets", metadata["filedge"], kVersion);
    // A tool that moved the offset and kept the metadata has made the metadata void.
    if (metadata.at("offset") != commit.offset) return checkpoint;
    checkpoint.is_ours = true;
    checkpoint.topic_id = metadata.at("topic_id");
    checkpoint.range_start = metadata.at("range_start");
    if (const auto last = metadata.find("last_message"); last != metadata.end()) {
      checkpoint.last_message = MessageId{last->at(0), last->at(1)};
    }
    checkpoint.truncations = metadata.value("truncations", int64_t{0});
    if (metadata.contains("intent")) read_intent(metadata["intent"], checkpoint);
  } catch (const Json::exception&) {
    throw ConfigError("the metadata of a committed offset is damaged: " + quote(commit.metadata) + ".");
  }
  return checkpoint;
}

}  // namespace filedge::queue
