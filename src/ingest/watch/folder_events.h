// What the kernel tells of changes in local folders. It knows nothing of what other machines write.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>

namespace filedge::ingest {

class FolderEvents {
 public:
  enum class Activity { kUnknown, kWriting, kClosed };

  struct News {
    std::set<std::string> paths;  // of files that have come or changed
    bool needs_listing = false;   // a folder has, or events were lost
  };

  explicit FolderEvents(std::string directory);
  FolderEvents(const FolderEvents&) = delete;
  FolderEvents& operator=(const FolderEvents&) = delete;
  ~FolderEvents();

  // `folder` is inside the directory, and "" is the directory itself. Returns whether it was not followed before.
  bool follow(const std::string& folder);
  // Adds the events so far, without waiting.
  void drain(News& news);
  // The last that was heard of a path inside the directory.
  Activity activity_at(const std::string& path) const;

 private:
  void take(int watch, uint32_t mask, const std::string& name, News& news);

  std::string directory_;
  int descriptor_;
  bool has_warned_ = false;
  std::unordered_map<int, std::string> folders_;
  std::unordered_map<std::string, Activity> activities_;
};

}  // namespace filedge::ingest
