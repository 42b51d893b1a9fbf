#include "source/sftp/server.h"

#include <fmt/format.h>
#include <libssh2_sftp.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <system_error>

#include "base/config/variables.h"
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "source/sftp/host_keys.h"

namespace filedge::sftp {
namespace {

constexpr int kConnectSeconds = 10;
constexpr int kStallSeconds = 60;
// libssh2 asks for several times this much ahead, which hides the round trips.
constexpr size_t kReadBytes = 1 << 20;
constexpr size_t kLongestPath = 4096;

using Handle = std::unique_ptr<LIBSSH2_SFTP_HANDLE, int (*)(LIBSSH2_SFTP_HANDLE*)>;

class Socket {
 public:
  explicit Socket(const Source& source) {
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const int status = ::getaddrinfo(source.host.c_str(), std::to_string(source.port).c_str(), &wanted, &found);
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, ::freeaddrinfo);
    std::string reason = ::gai_strerror(status);
    for (const addrinfo* address = found; address; address = address->ai_next) {
      descriptor_ = ::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
      const timeval patience{.tv_sec = kConnectSeconds};
      const int yes = 1;
      ::setsockopt(descriptor_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
      ::setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
      if (::connect(descriptor_, address->ai_addr, address->ai_addrlen) == 0) return;
      reason = std::generic_category().message(errno == EINPROGRESS ? ETIMEDOUT : errno);
      ::close(descriptor_);
    }
    throw_if_stop_requested();
    throw Unavailable(fmt::format("cannot connect to {}: {}", source.shown_url(), reason));
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_ = -1;
};

// Many servers ask for the password in this way only. The session's own pointer is to it.
LIBSSH2_USERAUTH_KBDINT_RESPONSE_FUNC(answer_with_password) {
  std::ignore = std::tie(name, name_len, instruction, instruction_len, prompts);
  if (num_prompts != 1) return;
  const auto* password = static_cast<const std::string*>(*abstract);
  responses[0] = {::strdup(password->c_str()), static_cast<unsigned>(password->size())};
}

std::optional<Version> version_in(const LIBSSH2_SFTP_ATTRIBUTES& attributes) {
  const bool has_type =
      (attributes.flags & LIBSSH2_SFTP_ATTR_PERMISSIONS) != 0 && (attributes.permissions & LIBSSH2_SFTP_S_IFMT) != 0;
  if (has_type && !LIBSSH2_SFTP_S_ISREG(attributes.permissions)) return std::nullopt;
  return Version{attributes.filesize, static_cast<int64_t>(attributes.mtime)};
}

}  // namespace

struct Server::Connection {
  const Source& source;
  std::string password;
  Socket socket{source};
  std::unique_ptr<LIBSSH2_SESSION, int (*)(LIBSSH2_SESSION*)> session{
      libssh2_session_init_ex(nullptr, nullptr, nullptr, &password), libssh2_session_free};
  std::unique_ptr<LIBSSH2_SFTP, int (*)(LIBSSH2_SFTP*)> sftp{nullptr, libssh2_sftp_shutdown};

  bool was_refused() const { return libssh2_session_last_errno(session.get()) == LIBSSH2_ERROR_SFTP_PROTOCOL && sftp; }
  bool was_absent() const {
    return was_refused() && (libssh2_sftp_last_error(sftp.get()) == LIBSSH2_FX_NO_SUCH_FILE ||
                             libssh2_sftp_last_error(sftp.get()) == LIBSSH2_FX_NO_SUCH_PATH);
  }

  [[noreturn]] void fail(std::string_view action, const std::string& path = "") const {
    throw_if_stop_requested();
    const std::string subject =
        path.empty() ? "" : fmt::format("'{}' on ", printable(config::hide_variables(source.entry, path)));
    const std::string start = fmt::format("cannot {} {}{}: ", action, subject, source.shown_url());
    if (was_absent()) throw Refused(start + "there is no such file or folder");
    if (was_refused()) {
      const bool is_denied = libssh2_sftp_last_error(sftp.get()) == LIBSSH2_FX_PERMISSION_DENIED;
      throw Refused(start + (is_denied ? "permission denied" : "the server refuses"));
    }
    char* message = nullptr;
    libssh2_session_last_error(session.get(), &message, nullptr, 0);
    const std::string text = start + printable(message);
    // Or else closing each thing would wait for the server in turn.
    ::shutdown(socket.descriptor(), SHUT_RDWR);
    throw Unavailable(text);
  }

  void sign_in(const Credentials& credentials) const {
    const std::string& user = source.user;
    const auto is_in = [&] { return libssh2_userauth_authenticated(session.get()) != 0; };
    const auto check = [&](int result) {
      if (result == LIBSSH2_ERROR_FILE)
        source.entry.at("key").fail(
            "this is no private key in OpenSSH or PEM form, or its passphrase is missing or wrong.");
      constexpr std::array kOutages = {LIBSSH2_ERROR_TIMEOUT, LIBSSH2_ERROR_SOCKET_SEND, LIBSSH2_ERROR_SOCKET_RECV,
                                       LIBSSH2_ERROR_SOCKET_DISCONNECT};
      if (std::ranges::count(kOutages, result) > 0) fail("sign in to");
    };
    const char* offered = libssh2_userauth_list(session.get(), user.c_str(), user.size());
    if (!offered && !is_in()) fail("sign in to");
    const std::string ways = offered ? offered : "";
    if (!is_in() && credentials.key) {
      check(libssh2_userauth_publickey_frommemory(session.get(), user.c_str(), user.size(), nullptr, 0,
                                                  credentials.key->c_str(), credentials.key->size(),
                                                  credentials.passphrase.c_str()));
    }
    // One try only, since a few wrong ones lock an account.
    if (!is_in() && credentials.password) {
      check(contains_any(ways, {"keyboard-interactive"}) && !contains_any(ways, {"password"})
                ? libssh2_userauth_keyboard_interactive(session.get(), user.c_str(), answer_with_password)
                : libssh2_userauth_password(session.get(), user.c_str(), password.c_str()));
    }
    if (is_in()) return;
    throw ConfigError(fmt::format("{} has refused the login. Check user, and key{} or password. It takes: {}.",
                                  source.shown_url(), credentials.key ? ", passphrase" : "", printable(ways)));
  }

  Handle open(const std::string& path, int kind) const {
    Handle handle(libssh2_sftp_open_ex(sftp.get(), path.c_str(), path.size(), LIBSSH2_FXF_READ, 0, kind),
                  libssh2_sftp_close_handle);
    if (!handle) fail(kind == LIBSSH2_SFTP_OPENDIR ? "list" : "read", path);
    return handle;
  }
};

Server::Server(const Source& source, const Credentials& credentials)
    : connection_(new Connection{source, credentials.password.value_or("")}) {
  LIBSSH2_SESSION* session = connection_->session.get();
  if (!session) throw std::bad_alloc();
  libssh2_session_set_timeout(session, kStallSeconds * 1000L);
  const HostKeys keys(session, source, credentials.known_hosts);
  keys.prefer_known_types();
  if (libssh2_session_handshake(session, connection_->socket.descriptor()) != 0) connection_->fail("start SSH with");
  keys.check();
  connection_->sign_in(credentials);
  connection_->sftp.reset(libssh2_sftp_init(session));
  if (!connection_->sftp) connection_->fail("start SFTP with");
}

Server::~Server() {
  connection_->sftp.reset();
  libssh2_session_disconnect(connection_->session.get(), "done");
}

std::vector<RemoteFile> Server::list(const std::string& folder,
                                     const std::function<bool(const std::string&)>& is_wanted) {
  std::vector<RemoteFile> files;
  const Handle handle = connection_->open(folder, LIBSSH2_SFTP_OPENDIR);
  while (true) {
    throw_if_stop_requested();
    std::array<char, kLongestPath> buffer{};
    LIBSSH2_SFTP_ATTRIBUTES attributes{};
    const int size = libssh2_sftp_readdir(handle.get(), buffer.data(), buffer.size(), &attributes);
    if (size < 0) connection_->fail("list", folder);
    if (size == 0) return files;
    std::string name(buffer.data(), size);
    if (!is_wanted(name)) continue;
    constexpr unsigned long kNeeded = LIBSSH2_SFTP_ATTR_SIZE | LIBSSH2_SFTP_ATTR_ACMODTIME;
    const bool says_enough = (attributes.flags & kNeeded) == kNeeded && !LIBSSH2_SFTP_S_ISLNK(attributes.permissions);
    if (const auto version = says_enough ? version_in(attributes) : find(join_path(folder, name)))
      files.push_back({std::move(name), *version});
  }
}

std::optional<Version> Server::find(const std::string& path) {
  LIBSSH2_SFTP_ATTRIBUTES attributes{};
  if (libssh2_sftp_stat_ex(connection_->sftp.get(), path.c_str(), path.size(), LIBSSH2_SFTP_STAT, &attributes) == 0)
    return version_in(attributes);
  if (!connection_->was_absent()) connection_->fail("look at", path);
  return std::nullopt;
}

void Server::read(const std::string& path, const std::function<void(std::string_view)>& take) {
  const Handle handle = connection_->open(path, LIBSSH2_SFTP_OPENFILE);
  const auto buffer = std::make_unique_for_overwrite<char[]>(kReadBytes);
  while (const ssize_t count = libssh2_sftp_read(handle.get(), buffer.get(), kReadBytes)) {
    if (count < 0) connection_->fail("read", path);
    throw_if_stop_requested();
    take({buffer.get(), static_cast<size_t>(count)});
  }
}

void Server::remove(const std::string& path) {
  if (libssh2_sftp_unlink_ex(connection_->sftp.get(), path.c_str(), path.size()) != 0 && !connection_->was_absent())
    connection_->fail("delete", path);
}

void Server::rename(const std::string& from, const std::string& to) {
  if (libssh2_sftp_rename_ex(connection_->sftp.get(), from.c_str(), from.size(), to.c_str(), to.size(), 0) != 0)
    connection_->fail("move", from);
}

void Server::make_folder(const std::string& path) {
  LIBSSH2_SFTP* sftp = connection_->sftp.get();
  LIBSSH2_SFTP_ATTRIBUTES attributes{};
  if (libssh2_sftp_stat_ex(sftp, path.c_str(), path.size(), LIBSSH2_SFTP_STAT, &attributes) == 0) return;
  if (libssh2_sftp_mkdir_ex(sftp, path.c_str(), path.size(), LIBSSH2_SFTP_DEFAULT_MODE) != 0)
    connection_->fail("create", path);
}

std::string Server::real_path(const std::string& path) {
  std::array<char, kLongestPath> buffer{};
  const int size = libssh2_sftp_symlink_ex(connection_->sftp.get(), path.c_str(), path.size(), buffer.data(),
                                           buffer.size(), LIBSSH2_SFTP_REALPATH);
  if (size < 0) connection_->fail("look at", path);
  return {buffer.data(), static_cast<size_t>(size)};
}

}  // namespace filedge::sftp
