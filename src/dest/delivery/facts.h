// The names of a table's facts. They are stored, so none may change.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace filedge::delivery {

// How each column's values are protected.
constexpr const char* kProtectionFact = "protection";

// What the pipeline's Files have settled about their columns.
std::string memory_fact(std::string_view pipeline);

// The PathPast of this path, packed or not.
std::string path_fact(std::string_view pipeline, std::string_view path);

struct PathPast {
  std::vector<std::string> hashes;  // of the last few Files that were loaded from it, the latest first
  std::string directory;            // of the latest

  std::string to_string() const;
};

PathPast parse_path_past(std::string_view text);

// The hash of the packed File that holds this text. A File that is not packed is found by its own hash.
std::string text_fact(std::string_view sha256, const std::vector<std::string>& partition = {});

// The hash of a File that followed this one while it had not loaded. A slow worker may yet come with it.
std::string follower_fact(std::string_view hash);

}  // namespace filedge::delivery
