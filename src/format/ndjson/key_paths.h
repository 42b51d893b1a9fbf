// The keys that a pipeline wants from each JSON record.
#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "ingest/pipeline/column.h"

namespace filedge::format {

// Each source is a path, and so is each part of one that ends before a dot. Shared by all threads.
class KeyPaths {
 public:
  struct Path {
    std::string name;
    bool is_source = false;
    bool has_children = false;
    bool is_inside_source = false;  // or is one
  };

  struct Match {
    size_t path;
    bool is_loose = false;
    bool is_doubtful = false;  // it fits another path as well
  };

  explicit KeyPaths(const std::vector<pipeline::Column>& columns);
  // A column for each. They match only exactly, and a dot is a character like any other.
  explicit KeyPaths(const std::vector<std::string>& keys);

  const std::vector<Path>& paths() const { return paths_; }
  // For each column, the paths of its sources.
  const std::vector<std::vector<size_t>>& columns() const { return columns_; }

  std::optional<Match> find(const std::string& name) const;

  // Notes a key that no column reads. Only the first thousand in sorted order are kept.
  void note_undeclared(const std::string& key);
  std::vector<std::string> undeclared() const;

 private:
  size_t add(const std::string& name);

  std::vector<Path> paths_;
  std::vector<std::vector<size_t>> columns_;
  std::unordered_map<std::string, size_t> exact_;
  std::unordered_map<std::string, Match> loose_;

  mutable std::mutex mutex_;
  std::set<std::string> undeclared_;
};

}  // namespace filedge::format
