// A connection to an SFTP server whose host key is known.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "source/sftp/source.h"

namespace filedge::sftp {

// All that a server tells of a file's contents.
struct Version {
  uint64_t size = 0;
  int64_t modified = 0;  // seconds, by the server's clock

  bool operator==(const Version&) const = default;
};

struct RemoteFile {
  std::string name;  // as the server gives it, so it may be anything
  Version version;
};

// The server has said no to one request, and the connection is still good.
class Refused : public Unavailable {
 public:
  explicit Refused(const std::string& message) : Unavailable(message, Retry::kPointless) {}
};

// Calls throw Refused, Unavailable or Stopped.
class Server {
 public:
  // Also throws ConfigError, for a host key or a login that will not do. `source` must outlive it.
  Server(const Source& source, const Credentials& credentials);
  ~Server();

  // The regular files, and links to such, for whose names `is_wanted` is true.
  std::vector<RemoteFile> list(const std::string& folder, const std::function<bool(const std::string&)>& is_wanted);
  // Nothing unless it is such a file.
  std::optional<Version> find(const std::string& path);
  void read(const std::string& path, const std::function<void(std::string_view)>& take);
  void remove(const std::string& path);
  void rename(const std::string& from, const std::string& to);
  // Unless it is there. Its parent must be.
  void make_folder(const std::string& path);
  std::string real_path(const std::string& path);

 private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace filedge::sftp
