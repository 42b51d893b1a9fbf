#include "ingest/watch/folder_events.h"

#include <fmt/format.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <cerrno>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

namespace filedge::ingest {
namespace {

constexpr uint32_t kArrivals = IN_CLOSE_WRITE | IN_MOVED_TO;
constexpr uint32_t kDepartures = IN_DELETE | IN_MOVED_FROM;

}  // namespace

FolderEvents::FolderEvents(std::string directory)
    : directory_(std::move(directory)), descriptor_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

FolderEvents::~FolderEvents() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool FolderEvents::follow(const std::string& folder) {
  const std::string path = join_path(directory_, folder);
  const int watch =
      ::inotify_add_watch(descriptor_, path.c_str(),
                          kArrivals | kDepartures | IN_CREATE | IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF | IN_EXCL_UNLINK);
  if (watch >= 0) return folders_.insert_or_assign(watch, folder).second;
  if (errno != ENOENT && !has_warned_) {
    log::warning("watch.events", fmt::format("the kernel will not report changes in {}, so it is only polled. Raise "
                                             "fs.inotify.max_user_watches and max_user_instances.",
                                             quote(path)));
    has_warned_ = true;
  }
  return false;
}

void FolderEvents::drain(News& news) {
  alignas(inotify_event) char buffer[64 << 10];
  for (ssize_t size = 0; descriptor_ >= 0 && (size = ::read(descriptor_, buffer, sizeof buffer)) > 0;) {
    for (const char* at = buffer; at < buffer + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      take(event->wd, event->mask, event->len > 0 ? event->name : "", news);
      at += sizeof(inotify_event) + event->len;
    }
  }
}

void FolderEvents::take(int watch, uint32_t mask, const std::string& name, News& news) {
  news.needs_listing |= (mask & (IN_Q_OVERFLOW | IN_IGNORED | IN_MOVE_SELF | IN_ISDIR)) != 0;
  const auto folder = folders_.find(watch);
  if (folder == folders_.end()) {
    if ((mask & IN_Q_OVERFLOW) != 0) {
      std::erase_if(activities_, [](const auto& entry) { return entry.second == Activity::kClosed; });
    }
    return;
  }
  if ((mask & (IN_IGNORED | IN_MOVE_SELF)) != 0) {
    const std::string inside = join_path(folder->second, "");
    std::erase_if(activities_, [&](const auto& entry) { return entry.first.starts_with(inside); });
    ::inotify_rm_watch(descriptor_, watch);
    folders_.erase(folder);
    return;
  }
  const std::string path = join_path(folder->second, name);
  if ((mask & kDepartures) != 0) activities_.erase(path);
  if ((mask & kArrivals) != 0) activities_[path] = Activity::kClosed;
  if ((mask & IN_MODIFY) != 0) activities_[path] = Activity::kWriting;
  if ((mask & (kArrivals | IN_CREATE | IN_ATTRIB)) != 0) news.paths.insert(path);
}

FolderEvents::Activity FolderEvents::activity_at(const std::string& path) const {
  const auto found = activities_.find(path);
  return found == activities_.end() ? Activity::kUnknown : found->second;
}

}  // namespace filedge::ingest
