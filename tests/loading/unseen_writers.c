// Makes every file look like another user's, whose writers the kernel does not tell of. With ON_NFS set, it also
// looks like one on a network file system.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/vfs.h>

int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (command == F_SETLEASE) return errno = EACCES, -1;
  return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, "fcntl"))(file, command, argument);
}

int statfs(const char* path, struct statfs* status) {
  const int result = ((int (*)(const char*, struct statfs*))dlsym(RTLD_NEXT, "statfs"))(path, status);
  if (getenv("ON_NFS")) status->f_type = NFS_SUPER_MAGIC;
  return result;
}
