#include "format/pgp/module/home.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/file.h"

namespace filedge::format {
namespace {

constexpr const char* kCleanUp =
    R"(trap '' HUP INT TERM; read -r nothing; gpgconf --homedir "$1" --kill gpg-agent; )"
    R"(gpgconf --homedir "$1" --remove-socketdir; PATH=$PATH:/usr/bin:/bin rm -rf -- "$1")";

// Which keys count is for the pipeline to say, and none is fetched.
constexpr const char* kSettings = "trust-model always\nno-auto-key-retrieve\ndisable-dirmngr\nno-random-seed-file\n";

}  // namespace

// Not in TMPDIR: a socket's path may have only about 100 bytes.
GnupgHome::GnupgHome() : path_(::access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp") {
  path_ += "/filedge-pgp-XXXXXX";
  if (::mkdtemp(path_.data()) == nullptr) throw FileError("create", path_, errno);
  start_cleaner();
  File::open(join_path(path_, "gpg.conf"), O_WRONLY | O_CREAT).write(kSettings);
  File::open(join_path(path_, "gpg-agent.conf"), O_WRONLY | O_CREAT).write("disable-scdaemon\n");
}

void GnupgHome::start_cleaner() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) throw FileError("make a pipe for", path_, errno);
  lifeline_ = ends[1];
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, output, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const char* const arguments[] = {"sh", "-c", kCleanUp, "filedge-pgp", path_.c_str(), nullptr};
  const int error =
      posix_spawn(&cleaner_, "/bin/sh", &files, &attributes, const_cast<char* const*>(arguments), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  ::close(ends[0]);
  if (error == 0) return;
  ::close(lifeline_);
  ::rmdir(path_.c_str());
  throw FileError("start", "/bin/sh", error);
}

GnupgHome::~GnupgHome() {
  ::close(lifeline_);
  ::waitpid(cleaner_, nullptr, 0);
}

}  // namespace filedge::format
