// Preloaded into the program under test. The first sync of a write-only descriptor fails, and no other.
// SQLite's own are open for reading too.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int fdatasync(int descriptor) {
  static _Atomic int early_syncs;
  if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY && early_syncs++ == 0) {
    errno = EIO;
    return -1;
  }
  return (int)syscall(SYS_fdatasync, descriptor);
}
