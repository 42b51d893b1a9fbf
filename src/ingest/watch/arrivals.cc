#include "ingest/watch/arrivals.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time.h"
#include "format/manifest/manifest.h"
#include "ingest/discover/unfinished.h"
#include "store/store.h"

namespace filedge::ingest {
namespace {

using Activity = FolderEvents::Activity;
using delivery::Writer;

// Bridges the moment between two commands that write the same file.
constexpr double kLeastSettleSeconds = 0.25;
constexpr double kSecondsBeforeWarning = 60;

}  // namespace

Arrivals::Arrivals(const pipeline::Pipeline& pipeline, std::string directory, std::vector<std::string> own_files,
                   double settle_seconds)
    : pipeline_(pipeline),
      directory_(std::move(directory)),
      own_files_(std::move(own_files)),
      settle_seconds_(std::max(settle_seconds, kLeastSettleSeconds)) {
  if (!store::is_remote(directory_)) events_.emplace(directory_);
}

void Arrivals::note_the_time() {
  now_seconds_ = steady_seconds();
  now_micros_ = now_micros();
}

void Arrivals::listen() {
  if (events_) events_->drain(heard_);
}

void Arrivals::look() {
  note_the_time();
  Choice choice;
  // What came to a folder between its listing and its following would go unheard.
  for (bool follows_more = true; follows_more;) {
    choice = choose_files(directory_, pipeline_, own_files_);
    follows_more = false;
    for (const std::string& folder : choice.folders) follows_more |= events_ && events_->follow(folder);
  }
  listen();
  for (const ChosenFile& file : choice.files) is_finished(file);
  if (events_ && finished_.size() + unfinished_.size() == choice.files.size()) return;

  std::unordered_set<std::string_view> paths;
  for (const ChosenFile& file : choice.files) paths.insert(file.path);
  const auto has_left = [&](const auto& entry) { return !paths.contains(entry.first); };
  std::erase_if(finished_, has_left);
  std::erase_if(unfinished_, has_left);
}

void Arrivals::keep_up() {
  if (!events_) return;
  note_the_time();
  listen();
  auto [paths, needs_listing] = std::exchange(heard_, {});
  if (needs_listing) return look();
  std::erase_if(paths, [&](const std::string& path) { return !would_choose(path, directory_, pipeline_, own_files_); });
  for (const auto& [path, file] : unfinished_) paths.insert(path);
  for (const std::string& path : paths) {
    if (const auto stamp = store::stamp_of(join_path(directory_, path))) {
      is_finished({path, *stamp});
    } else {
      unfinished_.erase(path);
    }
  }
}

bool Arrivals::is_finished(const ChosenFile& file) {
  if (const auto known = finished_.find(file.path); known != finished_.end()) {
    if (known->second == file.stamp) return true;
    finished_.erase(known);
  }
  if (events_) {
    const auto [entry, is_new] = unfinished_.try_emplace(file.path);
    if (is_new || entry->second.stamp != file.stamp) entry->second = {file.stamp, steady_seconds()};
    if (!has_settled(file.path, entry->second)) return false;
    unfinished_.erase(entry);
  }
  // An object that is replaced within a tick may keep its stamp, so a young one stays news.
  if (events_ || file.stamp.is_proof_at(now_micros_)) finished_[file.path] = file.stamp;
  has_news_ = true;
  return true;
}

bool Arrivals::has_settled(const std::string& path, Unfinished& file) const {
  const std::string full_path = join_path(directory_, path);
  double quiet = now_seconds_ - file.since;
  // Another machine's clock may be behind ours.
  if (store::is_on_own_disk(full_path)) {
    const int64_t changed_micros = file.stamp.changed_nanos / 1000;
    quiet = std::max(quiet, static_cast<double>(now_micros_ - changed_micros) / kMicrosPerSecond);
  }
  if (quiet < settle_seconds_) return false;

  Writer writer = writer_of(full_path, store::writers_of(full_path));
  const Activity activity = events_->activity_at(path);
  if ((writer == Writer::kUnseen || writer == Writer::kRemote) && activity != Activity::kUnknown) {
    writer = activity == Activity::kWriting ? Writer::kPresent : Writer::kGone;
  }
  if (writer == Writer::kPresent && quiet >= kSecondsBeforeWarning && !std::exchange(file.has_warned, true)) {
    log::warning("watch.open", printable(full_path) + ": waits, because a program still has it open for writing.",
                 {{"path", full_path}});
  }
  if (quiet < delivery::seconds_of_quiet_needed(writer)) return false;
  // By now no manifest is coming.
  if (quiet >= delivery::kSecondsOfDoubt) return true;
  return pipeline_.source_manifest != pipeline::ManifestPolicy::kRequired ||
         path_exists(full_path + std::string(manifest::kSuffix));
}

}  // namespace filedge::ingest
