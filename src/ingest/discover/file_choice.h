// Which files in a Watched Directory are Files.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "ingest/pipeline/pipeline.h"
#include "store/store.h"

namespace filedge::ingest {

struct ChosenFile {
  std::string path;  // inside the directory
  store::Stamp stamp;
};

struct Choice {
  bool directory_exists = true;
  std::vector<ChosenFile> files;                  // in no particular order
  std::vector<std::string> folders;               // those that were listed; "" is the directory
  std::unordered_set<std::string> with_manifest;  // the paths of those files; only in a bucket
  // What a user might have expected to load, each with the reason. Temporary files and the like are not here.
  std::vector<std::pair<std::string, std::string>> left_out;
};

// `own_files` are the canonical paths of the config and the databases, which are never Files. Throws Unavailable.
Choice choose_files(const std::string& directory, const pipeline::Pipeline& pipeline,
                    const std::vector<std::string>& own_files);

// Whether a regular file at that path inside the directory would be among them.
bool would_choose(const std::string& path, const std::string& directory, const pipeline::Pipeline& pipeline,
                  const std::vector<std::string>& own_files);

}  // namespace filedge::ingest
