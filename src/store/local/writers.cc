#include "store/local/writers.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>

#include "store/store.h"

namespace filedge::store {
namespace {

constexpr uint32_t kZfsMagic = 0x2FC12FC1;
constexpr uint32_t kF2fsMagic = 0xF2F52010;
constexpr uint32_t kOverlayMagic = 0x794C7630;
constexpr uint32_t kXfsMagic = 0x58465342;
constexpr uint32_t kOwnDisks[] = {EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC, MSDOS_SUPER_MAGIC,
                                  kXfsMagic,        kZfsMagic,         kF2fsMagic,  kOverlayMagic};

bool is_own_disk(const struct statfs& status) {
  return std::ranges::count(kOwnDisks, static_cast<uint32_t>(status.f_type)) > 0;
}

}  // namespace

bool is_on_own_disk(const std::string& path) {
  struct statfs status{};
  return ::statfs(path.c_str(), &status) == 0 && is_own_disk(status);
}

// A read lease is refused while any process has the file open for writing.
Writers writers_of(int descriptor) {
  struct statfs status{};
  if (::fstatfs(descriptor, &status) != 0 || !is_own_disk(status)) return Writers::kUnknown;
  // A writer that comes during the lease would otherwise end this process with SIGIO. SIGURG is ignored.
  if (::fcntl(descriptor, F_SETSIG, SIGURG) != 0) return Writers::kUnknown;
  if (::fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN ? Writers::kSome : Writers::kUnknown;
  ::fcntl(descriptor, F_SETLEASE, F_UNLCK);
  return Writers::kNone;
}

Writers writers_of(const std::string& path) {
  if (is_remote(path)) return Writers::kNone;
  const int file = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return Writers::kUnknown;
  const Writers writers = writers_of(file);
  ::close(file);
  return writers;
}

}  // namespace filedge::store
