// Whether a server is the one that known_hosts lists.
#pragma once

#include <libssh2.h>

#include <memory>
#include <string>

#include "source/sftp/source.h"

namespace filedge::sftp {

// Both arguments must outlive it.
class HostKeys {
 public:
  HostKeys(LIBSSH2_SESSION* session, const Source& source, const std::string& known_hosts);

  // Before the handshake: a server has keys of several types, and known_hosts may list only one.
  void prefer_known_types() const;
  // After it. Throws ConfigError for a key that is unknown, changed or revoked.
  void check() const;

 private:
  int look_up(std::string_view key, int type) const;

  LIBSSH2_SESSION* session_;
  const Source& source_;
  std::unique_ptr<LIBSSH2_KNOWNHOSTS, void (*)(LIBSSH2_KNOWNHOSTS*)> known_;
  std::string revoked_;  // those lines
};

}  // namespace filedge::sftp
