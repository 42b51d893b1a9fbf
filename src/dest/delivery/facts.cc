#include "dest/delivery/facts.h"

#include <fmt/format.h>

#include "base/sha256.h"
#include "base/text.h"
#include "dest/delivery/names.h"

namespace filedge::delivery {
namespace {

// A database's index takes only so much.
std::string fact_name(std::string_view kind, std::string_view subject) {
  constexpr size_t kLongestSubject = 400;
  return fmt::format("{}/{}", kind, subject.size() <= kLongestSubject ? std::string(subject) : sha256_hex(subject));
}

}  // namespace

std::string memory_fact(std::string_view pipeline) { return fact_name("memory", pipeline); }

// No path has two slashes together, so no two pairs give one name.
std::string path_fact(std::string_view pipeline, std::string_view path) {
  return fact_name("path", fmt::format("{}//{}", pipeline, unpacked_name(path)));
}

std::string PathPast::to_string() const {
  return join(hashes, ",") + (copy_of.empty() ? "" : ";" + copy_of) + " " + directory;
}

PathPast parse_path_past(std::string_view text) {
  const size_t space = text.find(' ');
  if (space == std::string_view::npos) return {};
  const std::vector<std::string> parts = split(text.substr(0, space), ';');
  PathPast past{.directory = std::string(text.substr(space + 1)), .copy_of = parts.size() > 1 ? parts[1] : ""};
  if (!parts[0].empty()) past.hashes = split(parts[0], ',');
  return past;
}

std::string text_fact(std::string_view sha256, const std::vector<std::string>& partition) {
  return partition.empty() ? fact_name("text", sha256)
                           : fact_name("text", fmt::format("{}/{}", sha256, join(partition, "/")));
}

std::string follower_fact(std::string_view hash) { return fact_name("follower", hash); }

std::string latest_copy_fact(std::string_view hash) { return fact_name("copy", hash); }

std::string teacher_fact(std::string_view pipeline, std::string_view convention) {
  return fact_name("teacher", fmt::format("{}//{}", pipeline, convention));
}

}  // namespace filedge::delivery
