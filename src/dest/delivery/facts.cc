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

std::string setup_fact(std::string_view id) { return fact_name("setup", id); }

std::string erasure_fact(std::string_view id) { return fact_name("erasure", id); }

// No path has two slashes together, so no two pairs give one name.
std::string path_fact(std::string_view pipeline, std::string_view path) {
  return fact_name("path", fmt::format("{}//{}", pipeline, unpacked_name(path)));
}

std::string PathPast::to_string() const {
  return fmt::format("{};{};{} {}", join(hashes, ","), copy_of, pages, directory);
}

PathPast parse_path_past(std::string_view text) {
  const size_t space = text.find(' ');
  if (space == std::string_view::npos) return {};
  std::vector<std::string> parts = split(text.substr(0, space), ';');
  parts.resize(3);
  return {parts[0].empty() ? std::vector<std::string>() : split(parts[0], ','), std::string(text.substr(space + 1)),
          parts[1], std::strtoll(parts[2].c_str(), nullptr, 10)};
}

std::string page_fact(std::string_view path_fact, int64_t page) {
  return fact_name("page", fmt::format("{}/{}", page, path_fact));
}

std::string text_fact(std::string_view sha256, const Partition& partition) {
  return partition.empty() ? fact_name("text", sha256)
                           : fact_name("text", fmt::format("{}/{}", sha256, partition.name()));
}

std::string follower_fact(std::string_view hash) { return fact_name("follower", hash); }

std::string series_fact(std::string_view path) {
  const std::string series = series_of(path);
  return series.empty() ? "" : fact_name("series", series);
}

std::string latest_copy_fact(std::string_view hash) { return fact_name("copy", hash); }

std::string checked_fact(std::string_view hash, int64_t generation) {
  return fact_name("checked", fmt::format("{}/{}", hash, generation));
}

std::string teacher_fact(std::string_view pipeline, std::string_view convention) {
  return fact_name("teacher", fmt::format("{}//{}", pipeline, convention));
}

}  // namespace filedge::delivery
