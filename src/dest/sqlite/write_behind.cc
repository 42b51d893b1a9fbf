#include "dest/sqlite/write_behind.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "base/crash_point.h"

namespace filedge::dest {
namespace {

constexpr int kLargestPageBytes = 65'536;
constexpr int kRunBytes = 1 << 20;  // which stay in the processor's cache
constexpr int kShortestRunToSend = 256 << 10;

// Pages that follow one another in the file.
struct PageRun {
  std::unique_ptr<char[]> bytes = std::make_unique_for_overwrite<char[]>(kRunBytes);
  int64_t offset = 0;
  int size = 0;
};

struct Extent {
  int64_t begin = 0;
  int64_t end = 0;
};

// Later runs then reuse the same memory. In a virtual machine, fresh memory can cost more than the disk does.
bool sync_and_uncache(int descriptor, Extent written) {
  if (::fdatasync(descriptor) != 0) return false;
  if (written.end > written.begin) {
    ::posix_fadvise(descriptor, written.begin, written.end - written.begin, POSIX_FADV_DONTNEED);
  }
  return true;
}

// One of our own, by which other threads can write and sync the file; negative if there can be none. Closing any
// descriptor of a file drops every lock that this process has on it, so it stays open until the file is deleted.
int second_descriptor(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::pair<dev_t, ino_t>, int> descriptors;
  const std::scoped_lock lock(mutex);
  struct stat status{};
  std::erase_if(descriptors, [&](const auto& each) {
    return ::fstat(each.second, &status) != 0 || (status.st_nlink == 0 && ::close(each.second) == 0);
  });
  if (::stat(path.c_str(), &status) != 0) return -1;
  const auto [entry, is_new] = descriptors.try_emplace({status.st_dev, status.st_ino});
  if (is_new) entry->second = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  return entry->second;
}

class Writer {
 public:
  Writer(sqlite3_file* file, const char* path) : file_(file), path_(path ? path : "") {}

  int write(const void* bytes, int size, int64_t offset) {
    if (!is_enabled_ || size > kLargestPageBytes) {
      drain();
      note(file_->pMethods->xWrite(file_, bytes, size, offset));
      return take_error();
    }
    if (offset != filling_.offset + filling_.size || filling_.size + size > kRunBytes) {
      send();
      if (sent_.valid()) sync_early();
    }
    if (filling_.size == 0) filling_.offset = offset;
    std::memcpy(filling_.bytes.get() + filling_.size, bytes, size);
    filling_.size += size;
    return take_error();
  }

  // Returns the first error of a delayed write that SQLite has not yet been made to act on.
  int drain() {
    send();
    await();
    return error_;
  }

  // A disk may report a failed sync only once, so an early one that failed must fail the real one.
  int sync(int flags) {
    drain();
    await_early_sync();
    return error_ != SQLITE_OK ? take_error() : file_->pMethods->xSync(file_, flags);
  }

  // For the calls whose failure always ends the transaction.
  int take_error() { return std::exchange(error_, SQLITE_OK); }

  void disable() {
    drain();
    is_enabled_ = false;
  }

 private:
  void note(int code) { error_ = error_ == SQLITE_OK ? code : error_; }

  void write_plainly(PageRun& run) {
    for (int done = 0; done < run.size; done += kLargestPageBytes) {
      note(file_->pMethods->xWrite(file_, run.bytes.get() + done, std::min(kLargestPageBytes, run.size - done),
                                   run.offset + done));
    }
    run.size = 0;
  }

  // Whatever made the other thread's write fail, the plain way either works or gives SQLite's own error.
  void await() {
    if (!sent_.valid()) return;
    if (!sent_.get()) write_plainly(flying_);
  }

  void send() {
    if (filling_.size == 0) return;
    await();
    if (filling_.size < kShortestRunToSend) return write_plainly(filling_);
    if (descriptor_ < 0 && !has_moved()) descriptor_ = second_descriptor(path_);
    if (descriptor_ < 0 || has_moved()) return write_plainly(filling_);
    crash_point("sqlite.writing_behind");
    std::swap(filling_, flying_);
    filling_.size = 0;
    if (flying_.offset != unsynced_.end) unsynced_.begin = flying_.offset;
    unsynced_.end = flying_.offset + flying_.size;
    sent_ = std::async(std::launch::async | std::launch::deferred, [this] {
      return ::pwrite(descriptor_, flying_.bytes.get(), flying_.size, flying_.offset) == flying_.size;
    });
  }

  // Keeps the disk busy along the way, which leaves little for the commit to wait for.
  void sync_early() {
    if (synced_.valid() && synced_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) return;
    await_early_sync();
    const Extent written{unsynced_.begin, flying_.offset};
    unsynced_.begin = written.end;
    synced_ = std::async(std::launch::async | std::launch::deferred, sync_and_uncache, descriptor_, written);
  }

  void await_early_sync() {
    if (synced_.valid() && !synced_.get()) note(SQLITE_IOERR_FSYNC);
  }

  // The path would then lead to another file than SQLite's.
  bool has_moved() {
    int moved = 1;
    file_->pMethods->xFileControl(file_, SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
  }

  sqlite3_file* file_;
  std::string path_;
  int descriptor_ = -1;
  bool is_enabled_ = true;
  int error_ = SQLITE_OK;
  Extent unsynced_;  // the last runs sent, as far back as they adjoin
  PageRun filling_;
  PageRun flying_;
  std::future<bool> sent_;
  std::future<bool> synced_;
};

// The default file system's own file follows it in memory.
struct Shim : sqlite3_file {
  Writer* writer;
};

sqlite3_file* inner(sqlite3_file* file) { return reinterpret_cast<sqlite3_file*>(static_cast<Shim*>(file) + 1); }
Writer& writer_of(sqlite3_file* file) { return *static_cast<Shim*>(file)->writer; }

template <auto Method, typename... Arguments>
auto pass(sqlite3_file* file, Arguments... arguments) {
  return (inner(file)->pMethods->*Method)(inner(file), arguments...);
}

template <auto Method, typename... Arguments>
int drain_and_pass(sqlite3_file* file, Arguments... arguments) {
  const int error = writer_of(file).drain();
  return error != SQLITE_OK ? error : pass<Method>(file, arguments...);
}

using Methods = sqlite3_io_methods;

const Methods kMethods = {
    .iVersion = 2,
    .xClose =
        [](sqlite3_file* file) {
          const std::unique_ptr<Writer> writer(&writer_of(file));
          writer->drain();
          return pass<&Methods::xClose>(file);
        },
    .xRead = drain_and_pass<&Methods::xRead>,
    .xWrite = [](sqlite3_file* file, const void* bytes, int size,
                 sqlite3_int64 offset) { return writer_of(file).write(bytes, size, offset); },
    .xTruncate = drain_and_pass<&Methods::xTruncate>,
    .xSync = [](sqlite3_file* file, int flags) { return writer_of(file).sync(flags); },
    .xFileSize = drain_and_pass<&Methods::xFileSize>,
    .xLock = pass<&Methods::xLock>,
    .xUnlock =
        [](sqlite3_file* file, int level) {
          // A commit has synced by now, so any error belongs to a transaction that the journal will undo.
          writer_of(file).drain();
          writer_of(file).take_error();
          return pass<&Methods::xUnlock>(file, level);
        },
    .xCheckReservedLock = pass<&Methods::xCheckReservedLock>,
    .xFileControl = pass<&Methods::xFileControl>,
    .xSectorSize = pass<&Methods::xSectorSize>,
    .xDeviceCharacteristics = pass<&Methods::xDeviceCharacteristics>,
    .xShmMap =
        [](sqlite3_file* file, int page, int size, int extend, void volatile** memory) {
          // In WAL mode a checkpoint may show its pages to readers without a sync.
          writer_of(file).disable();
          return pass<&Methods::xShmMap>(file, page, size, extend, memory);
        },
    .xShmLock = pass<&Methods::xShmLock>,
    .xShmBarrier = pass<&Methods::xShmBarrier>,
    .xShmUnmap = pass<&Methods::xShmUnmap>,
};

int open_file(sqlite3_vfs* /*ours*/, const char* path, sqlite3_file* file, int flags, int* granted) {
  sqlite3_vfs* plain = sqlite3_vfs_find(nullptr);
  if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return plain->xOpen(plain, path, file, flags, granted);
  file->pMethods = nullptr;
  const int code = plain->xOpen(plain, path, inner(file), flags, granted);
  if (code != SQLITE_OK) return code;
  static_cast<Shim*>(file)->writer = new Writer(inner(file), path);
  file->pMethods = &kMethods;
  return SQLITE_OK;
}

}  // namespace

const char* write_behind_vfs() {
  static sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
  [[maybe_unused]] static const int registered = [] {
    vfs.zName = "filedge-write-behind";
    vfs.szOsFile += sizeof(Shim);
    vfs.xOpen = open_file;
    return sqlite3_vfs_register(&vfs, /*makeDflt=*/0);
  }();
  return vfs.zName;
}

}  // namespace filedge::dest
