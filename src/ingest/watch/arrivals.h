// Notices new and changed files in a Watched Directory, and when their writers have finished with them.
#pragma once

#include "ingest/discover/file_choice.h"
#include "ingest/watch/folder_events.h"

namespace filedge::ingest {

class Arrivals {
 public:
  // `pipeline` must outlive it. A local file must also have been left alone for `settle_seconds`.
  Arrivals(const pipeline::Pipeline& pipeline, std::string directory, std::vector<std::string> own_files,
           double settle_seconds);

  // Lists the directory. Throws Unavailable.
  void look();
  // Cheap unless something has happened: follows the kernel's events, and the files that were not finished.
  void keep_up();

  // Whether a file has been finished since `forget_news`.
  bool has_news() const { return has_news_; }
  void forget_news() { has_news_ = false; }

  // Files are judged as of this moment. Were the clock read for each, a later one could pass an earlier one.
  void note_the_time();
  // Takes in the kernel's events.
  void listen();
  bool is_finished(const ChosenFile& file);

 private:
  struct Unfinished {
    store::Stamp stamp;
    double since;  // when it was first seen with this stamp
    bool has_warned = false;
  };

  bool has_settled(const std::string& path, Unfinished& file) const;

  const pipeline::Pipeline& pipeline_;
  std::string directory_;
  std::vector<std::string> own_files_;
  double settle_seconds_;
  std::optional<FolderEvents> events_;  // none for a bucket, whose objects appear whole
  // Both by path, and only of files that are there.
  std::unordered_map<std::string, store::Stamp> finished_;
  std::unordered_map<std::string, Unfinished> unfinished_;
  FolderEvents::News heard_;  // and not yet acted on
  double now_seconds_ = 0;
  int64_t now_micros_ = 0;
  bool has_news_ = false;
};

}  // namespace filedge::ingest
