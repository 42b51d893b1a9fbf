// A folder for GnuPG to keep its keyring and sockets in, so that it never touches the user's.
#pragma once

#include <sys/types.h>

#include <string>

namespace filedge::format {

// In memory where the machine has /dev/shm. It is removed, and its agent ended, however this process ends.
class GnupgHome {
 public:
  // Throws Unavailable.
  GnupgHome();
  GnupgHome(const GnupgHome&) = delete;
  GnupgHome& operator=(const GnupgHome&) = delete;
  ~GnupgHome();

  const std::string& path() const { return path_; }

 private:
  void start_cleaner();

  std::string path_;
  pid_t cleaner_ = 0;
  int lifeline_ = -1;  // the cleaner waits for it to close
};

}  // namespace filedge::format
