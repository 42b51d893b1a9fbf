#include "store/local/local_store.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/crash_point.h"
#include "base/random.h"
#include "store/local/local_input.h"
#include "store/read_ahead.h"

namespace filedge::store {
namespace {

bool means_absent(int error) { return error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG; }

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

// Both return 0 or an error number, and neither replaces a file.

int link_new(const std::string& from, const std::string& to) {
  return ::link(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

int rename_new(const std::string& from, const std::string& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  // NFS, for one, lacks that flag.
  return errno == EINVAL || errno == ENOSYS ? link_new(from, to) : errno;
}

bool was_created(int error, const std::string& path) {
  if (error != 0 && error != EEXIST) throw FileError("create", path, error);
  return error == 0;
}

// By way of a hidden file beside it, which has the original's mode.
int copy_new(const Input& contents, const std::string& path) {
  struct stat original{.st_mode = 0666};
  if (const auto* local = dynamic_cast<const LocalInput*>(&contents)) ::fstat(local->file().descriptor(), &original);
  const std::string hidden = join_path(parent_folder(path), "." + random_hex(16) + ".tmp");
  const std::unique_ptr<const char, int (*)(const char*)> removed(hidden.c_str(), ::unlink);
  const File copy = File::open(hidden, O_WRONLY | O_CREAT | O_EXCL, static_cast<int>(original.st_mode & 0777));
  read_ahead(contents, [](std::string_view) {}, [&](std::string_view piece) { copy.write(piece); });
  copy.sync();
  crash_point("land.copied");
  return rename_new(hidden, path);
}

class LocalStore final : public Store {
 public:
  std::string canonical(const std::string& location) override { return canonical_path(location); }

  std::optional<std::vector<Entry>> list(const std::string& path) override {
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

  std::optional<Version> find(const std::string& path) override {
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0) return Version{Stamp::of(status)};
    if (means_absent(errno)) return std::nullopt;
    throw FileError("look at", path, errno);
  }

  std::unique_ptr<StoredInput> open(const std::string& path) override {
    try {
      return std::make_unique<LocalInput>(path);
    } catch (const FileError& error) {
      if (means_absent(error.error_number())) return nullptr;
      throw;
    }
  }

  void make_folder(const std::string& folder) override {
    create_folders(folder);
    // Whoever made it may have died before making it durable.
    sync_folder(parent_folder(canonical_path(folder)));
  }

  bool create(const std::string& path, const Input& contents) override {
    const int error = dynamic_cast<const LocalInput*>(&contents) ? link_new(contents.path(), path) : EXDEV;
    const bool cannot_link = error == EXDEV || error == EPERM || error == EOPNOTSUPP;
    return was_created(cannot_link ? copy_new(contents, path) : error, path);
  }

  // Removing a second link would change the File's ctime under a loader that is already reading it.
  bool move_in(const std::string& path, const Input& contents) override {
    const int error = dynamic_cast<const LocalInput*>(&contents) ? rename_new(contents.path(), path) : EXDEV;
    return was_created(error == EXDEV ? copy_new(contents, path) : error, path);
  }

  void sync(const std::string& folder) override { sync_folder(folder); }

  bool remove(const std::string& path, const std::optional<Version>& version) override {
    if (version && find(path).value_or(*version) != version) return false;
    if (::unlink(path.c_str()) != 0 && !means_absent(errno)) throw FileError("remove", path, errno);
    return true;
  }
};

}  // namespace

Store& local_store() {
  static LocalStore store;
  return store;
}

}  // namespace filedge::store
