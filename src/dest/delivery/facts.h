// The names of a table's facts. They are stored, so none may change.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dest/delivery/partition.h"

namespace filedge::delivery {

// How each column's values are protected.
constexpr const char* kProtectionFact = "protection";

// The table's Migrations.
constexpr const char* kMigrationsFact = "migrations";

// What the pipeline's Files have settled about their columns.
std::string memory_fact(std::string_view pipeline);

// The text of a Setup, and of an Erasure.
std::string setup_fact(std::string_view id);
std::string erasure_fact(std::string_view id);

// The PathPast of this path, packed or not.
std::string path_fact(std::string_view pipeline, std::string_view path);

struct PathPast {
  std::vector<std::string> hashes;  // of the last Files that were loaded from it, the latest first
  std::string directory;            // of the latest
  std::string copy_of;              // the hash of a File of another path, if this one has since held a copy of it
  int64_t pages = 0;                // how many page_facts have the Files before `hashes`

  std::string to_string() const;
};

PathPast parse_path_past(std::string_view text);

// Older hashes of that path_fact, with commas, the latest first. Page 0 has the oldest, and no page changes.
std::string page_fact(std::string_view path_fact, int64_t page);

// The hash of the packed File that holds this text. A File that is not packed is found by its own hash.
std::string text_fact(std::string_view sha256, const Partition& partition = {});

// The hash of a File that followed this one while it had not loaded. A slow worker may yet come with it.
std::string follower_fact(std::string_view hash);

// So many of a compacted File's text facts go into its own commit.
constexpr size_t kMostInputsPerCommit = 2'000;

// Where Files go by age: of the loaded ones whose names differ from this path only in a date, the path of the latest.
// Empty for a path without a date.
std::string series_fact(std::string_view path);

// Likewise: of the paths that have held a copy of this File, the one with the latest date.
std::string latest_copy_fact(std::string_view hash);

// What was found to hold of a File as it loaded: its signer, its trailer's totals and its checks.
std::string checked_fact(std::string_view hash, int64_t generation);

// The hash of the File that settled one of a pipeline's conventions.
std::string teacher_fact(std::string_view pipeline, std::string_view convention);

}  // namespace filedge::delivery
