#include "source/compact/python_list.h"

#include <limits>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/time.h"
#include "source/landing/folder.h"

namespace filedge::compact {

std::unordered_map<std::string, int64_t> read_python_list(const std::string& output) {
  constexpr const char* kName = "compact_manifest.ndjson";
  constexpr size_t kSecondsEnd = std::string_view("YYYYMMDDTHHMMSS").size();
  const std::string folder = join_path(output, ".filedge");
  const std::string text = landing::Folder(folder).read(kName).value_or("");

  std::unordered_map<std::string, int64_t> times;
  int line_number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++line_number;
    if (trim(line).empty()) continue;
    try {
      const Json entry = Json::parse(line);
      const auto second = parse_timestamp(entry.at("batch").get<std::string>().substr(0, kSecondsEnd));
      for (const Json& name : entry.at("sources")) {
        times[name.get<std::string>()] = second ? *second + kMicrosPerSecond : std::numeric_limits<int64_t>::max();
      }
    } catch (const Json::exception&) {
      throw ConfigError({join_path(folder, kName), line_number},
                        "this line is damaged, so its Files could be compacted twice. Restore it.");
    }
  }
  return times;
}

}  // namespace filedge::compact
