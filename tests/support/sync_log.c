// Preloaded into the program under test. In the folder $SYNC_LOG it notes what each fsync made durable:
//   INODE.bytes   the contents of a file when it was last synced
//   INODE.names   the "inode name" lines of a folder when it was last synced
//   INODE.link    a link to each file mentioned, which keeps its number
// With $SYNC_IGNORE set to "files" or "folders", syncs of that kind count for nothing.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static const char* note_path(char* path, ino_t inode, const char* kind) {
  snprintf(path, PATH_MAX, "%s/%lu.%s", getenv("SYNC_LOG"), (unsigned long)inode, kind);
  return path;
}

static int ignores(const char* kind) { return getenv("SYNC_IGNORE") && strcmp(getenv("SYNC_IGNORE"), kind) == 0; }

static void note_folder(int descriptor, ino_t inode) {
  char path[PATH_MAX];
  FILE* note = fopen(note_path(path, inode, "names"), "w");
  DIR* folder = fdopendir(openat(descriptor, ".", O_RDONLY));
  for (struct dirent* entry; (entry = readdir(folder));) {
    struct stat status;
    if (fstatat(descriptor, entry->d_name, &status, 0) != 0) continue;
    fprintf(note, "%lu %s\n", (unsigned long)status.st_ino, entry->d_name);
    if (S_ISREG(status.st_mode)) linkat(descriptor, entry->d_name, AT_FDCWD, note_path(path, status.st_ino, "link"), 0);
  }
  closedir(folder);
  fclose(note);
}

static void note_file(int descriptor, const struct stat* status) {
  char path[PATH_MAX], open_file[64];
  snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", descriptor);
  linkat(AT_FDCWD, open_file, AT_FDCWD, note_path(path, status->st_ino, "link"), AT_SYMLINK_FOLLOW);
  char draft[PATH_MAX];
  const int from = open(open_file, O_RDONLY);
  const int to = open(note_path(draft, status->st_ino, "draft"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  while (sendfile(to, from, NULL, 1 << 30) > 0) continue;
  close(from);
  close(to);
  rename(draft, note_path(path, status->st_ino, "bytes"));
}

int fsync(int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) return -1;
  if (S_ISDIR(status.st_mode) && !ignores("folders")) note_folder(descriptor, status.st_ino);
  if (S_ISREG(status.st_mode) && !ignores("files")) note_file(descriptor, &status);
  return 0;
}

int fdatasync(int descriptor) { return fsync(descriptor); }
