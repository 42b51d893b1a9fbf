#include "source/sftp/state.h"

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/json.h"
#include "base/time.h"

namespace filedge::sftp {
namespace {

constexpr int kVersion = 1;
constexpr const char* kSuffix = ".sftp.json";
constexpr std::array<std::string_view, 3> kStages = {"seen", "landing", "landed"};

}  // namespace

State read_state(const Source& source) {
  const std::string path = source.state_path(kSuffix);
  const auto damaged = [&] {
    return ConfigError(
        {path},
        "this state is damaged. Restore it, or delete it to fetch all that the server has; no File loads twice.");
  };
  const std::optional<File> file = File::open_if_exists(path);
  State state;
  if (!file) return state;
  try {
    const Json root = Json::parse(file->read_up_to(SIZE_MAX));
    refuse_later_format("this state", root.at("version"), kVersion, {path});
    for (const Json& entry : root.at("files")) {
      const auto stage = std::ranges::find(kStages, entry.at("stage").get<std::string>());
      if (stage == kStages.end()) throw damaged();
      state[entry.at("name")] = {{entry.at("size"), entry.at("modified")},
                                 static_cast<Known::Stage>(stage - kStages.begin()),
                                 parse_timestamp(entry.at("seen_at").get<std::string>()).value_or(now_micros()),
                                 entry.at("landed_as"),
                                 entry.at("sha256")};
    }
  } catch (const Json::exception&) {
    throw damaged();
  }
  return state;
}

void write_state(const Source& source, const State& state) {
  Json files = Json::array();
  for (const auto& [name, known] : state) {
    files.push_back({{"name", name},
                     {"size", known.version.size},
                     {"modified", known.version.modified},
                     {"stage", kStages.at(static_cast<size_t>(known.stage))},
                     {"seen_at", format_timestamp(known.seen_at)},
                     {"landed_as", known.landed_as},
                     {"sha256", known.sha256}});
  }
  replace_file(source.state_path(kSuffix), dump_json({{"version", kVersion}, {"files", std::move(files)}}, 2) + "\n");
}

}  // namespace filedge::sftp
