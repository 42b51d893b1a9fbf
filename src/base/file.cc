#include "base/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/random.h"
#include "base/text.h"

namespace filedge {
namespace {

template <typename Call>
auto checked(std::string_view action, std::string_view path, Call call) {
  while (true) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) throw FileError(action, path, errno);
  }
}

}  // namespace

FileError::FileError(std::string_view action, std::string_view path, int error_number)
    : Unavailable(
          fmt::format("cannot {} '{}': {}", action, printable(path), std::generic_category().message(error_number)),
          error_number == EIO || error_number == ESTALE ? Retry::kWorthwhile : Retry::kPointless),
      error_number_(error_number) {}

File File::open(const std::string& path) { return open(path, O_RDONLY); }

File File::open(const std::string& path, int flags, int mode) {
  return {checked("open", path, [&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); }), path};
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

size_t File::read_at(uint64_t offset, std::span<char> buffer) const {
  size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = checked("read", path_, [&] {
      return ::pread(descriptor_, buffer.data() + filled, buffer.size() - filled, static_cast<off_t>(offset + filled));
    });
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

std::string File::read_up_to(size_t limit) const {
  std::string contents;
  char chunk[16384];
  while (contents.size() < limit) {
    const size_t wanted = std::min(sizeof chunk, limit - contents.size());
    const ssize_t count = checked("read", path_, [&] { return ::read(descriptor_, chunk, wanted); });
    if (count == 0) break;
    contents.append(chunk, count);
  }
  return contents;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(checked("write", path_, [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
  }
}

void File::sync() const {
  checked("sync", path_, [&] { return ::fsync(descriptor_); });
}

std::optional<File> File::open_if_exists(const std::string& path) {
  try {
    return open(path);
  } catch (const FileError& error) {
    if (error.error_number() == ENOENT) return std::nullopt;
    throw;
  }
}

void File::for_each_chunk(const std::function<void(std::string_view)>& take) const {
  std::string chunk(128 << 10, '\0');
  for (uint64_t offset = 0, count = 0; (count = read_at(offset, chunk)) > 0; offset += count)
    take({chunk.data(), count});
}

bool File::try_lock() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK || errno == EINTR) return false;
  throw FileError("lock", path_, errno);
}

bool path_exists(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) return true;
  if (errno == ENOENT || errno == ENOTDIR) return false;
  throw FileError("look at", path, errno);
}

std::string join_path(std::string_view folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

std::string base_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string parent_folder(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string canonical_path(const std::string& path) {
  std::error_code error;
  std::filesystem::path result = std::filesystem::absolute(path, error);
  if (!error) result = std::filesystem::weakly_canonical(result, error);
  if (error) throw FileError("resolve", path, error.value());
  return result.has_filename() ? result : result.parent_path();
}

void rename_file(const std::string& from, const std::string& to) {
  checked("rename", from, [&] { return ::rename(from.c_str(), to.c_str()); });
}

void sync_folder(const std::string& path) { File::open(path, O_RDONLY | O_DIRECTORY).sync(); }

void create_folders(const std::string& path) {
  if (path_exists(path)) return;
  const std::string parent = parent_folder(path);
  if (parent != path) create_folders(parent);
  if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) throw FileError("create the folder", path, errno);
  sync_folder(parent);
}

void replace_file(const std::string& path, std::string_view contents, int mode) {
  const std::string folder = parent_folder(path);
  const std::string temporary = join_path(folder, "." + random_hex(16) + ".tmp");
  try {
    const File file = File::open(temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
    file.write(contents);
    file.sync();
    checked("replace", path, [&] { return ::rename(temporary.c_str(), path.c_str()); });
  } catch (const FileError& error) {
    ::unlink(temporary.c_str());
    throw FileError("write", path, error.error_number());
  }
  sync_folder(folder);
}

}  // namespace filedge
