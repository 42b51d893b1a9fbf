#include "store/listing.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/compile.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <memory>

#include "base/file.h"
#include "base/time.h"
#include "store/location.h"
#include "store/object_listing_internal.h"

namespace filedge::store {
namespace {

// Nothing if the entry has just been removed.
std::optional<Entry> look_at(int folder, const std::string& folder_path, const char* name) {
  struct stat status{};
  if (::fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT) return std::nullopt;
    throw FileError("look at", join_path(folder_path, name), errno);
  }
  const bool is_link = S_ISLNK(status.st_mode);
  if (is_link && ::fstatat(folder, name, &status, 0) != 0) return Entry{name};
  if (S_ISDIR(status.st_mode)) return Entry{name, is_link ? Entry::Kind::kLinkedFolder : Entry::Kind::kFolder};
  return S_ISREG(status.st_mode) ? Entry{name, Entry::Kind::kFile, Stamp::of(status)} : Entry{name};
}

}  // namespace

Stamp Stamp::of(const struct stat& status) {
  // Unsigned, because a time set far in the future may wrap around.
  const auto nanos = [](const timespec& time) {
    return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
  };
  return {static_cast<uint64_t>(status.st_size), nanos(status.st_mtim), nanos(status.st_ctim), status.st_ino};
}

bool Stamp::is_proof_at(int64_t micros) const {
  // S3 keeps times to a second, and FAT and some network file systems to two.
  constexpr int64_t kCoarsestTickMicros = 2 * kMicrosPerSecond;
  return micros - changed_nanos / 1000 > kCoarsestTickMicros;
}

std::string Stamp::to_string() const {
  return fmt::format(FMT_COMPILE("{} {} {} {}"), size, modified_nanos, changed_nanos, inode);
}

std::optional<Stamp> Stamp::parse(std::string_view text) {
  const auto take = [&](auto& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(std::min<size_t>(end - text.data() + 1, text.size()));
    return error == std::errc();
  };
  Stamp stamp;
  if (take(stamp.size) && take(stamp.modified_nanos) && take(stamp.changed_nanos) && take(stamp.inode)) return stamp;
  return std::nullopt;
}

bool is_same_file(const std::string& path, const Stamp& earlier) {
  struct statx status{};
  return ::statx(AT_FDCWD, path.c_str(), 0, STATX_INO | STATX_BTIME, &status) == 0 &&
         (status.stx_mask & STATX_BTIME) != 0 && status.stx_ino == earlier.inode &&
         status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec <= earlier.changed_nanos;
}

std::optional<Stamp> stamp_of(const std::string& path) {
  if (is_remote(path)) return stamp_of_object(path);
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) return Stamp::of(status);
  if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
  throw FileError("look at", path, errno);
}

std::optional<std::vector<Entry>> list_folder(const std::string& path) {
  if (is_remote(path)) return list_prefix(path);
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
  if (!folder && errno == ENOENT) return std::nullopt;
  if (!folder) throw FileError("list", path, errno);

  std::vector<Entry> entries;
  while (true) {
    errno = 0;
    const dirent* found = ::readdir(folder.get());
    if (!found && errno != 0) throw FileError("list", path, errno);
    if (!found) return entries;
    const std::string_view name = found->d_name;
    if (name == "." || name == "..") continue;
    if (auto entry = look_at(::dirfd(folder.get()), path, found->d_name)) entries.push_back(std::move(*entry));
  }
}

}  // namespace filedge::store
