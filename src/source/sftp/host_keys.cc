#include "source/sftp/host_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/base64.h"
#include "base/text.h"

namespace filedge::sftp {
namespace {

struct KeyType {
  int of_session;
  int of_known_host;
  const char* algorithms;
};

constexpr std::array<KeyType, 5> kKeyTypes = {{
    {LIBSSH2_HOSTKEY_TYPE_ED25519, LIBSSH2_KNOWNHOST_KEY_ED25519, "ssh-ed25519"},
    {LIBSSH2_HOSTKEY_TYPE_ECDSA_256, LIBSSH2_KNOWNHOST_KEY_ECDSA_256, "ecdsa-sha2-nistp256"},
    {LIBSSH2_HOSTKEY_TYPE_ECDSA_384, LIBSSH2_KNOWNHOST_KEY_ECDSA_384, "ecdsa-sha2-nistp384"},
    {LIBSSH2_HOSTKEY_TYPE_ECDSA_521, LIBSSH2_KNOWNHOST_KEY_ECDSA_521, "ecdsa-sha2-nistp521"},
    {LIBSSH2_HOSTKEY_TYPE_RSA, LIBSSH2_KNOWNHOST_KEY_SSHRSA, "rsa-sha2-512,rsa-sha2-256,ssh-rsa"},
}};

// No server has this key, so it shows whether there is an entry to differ from.
constexpr std::string_view kNoKey = "none";

// As ssh-keygen -l prints it.
std::string fingerprint_of(LIBSSH2_SESSION* session) {
  constexpr size_t kBytes = 32;
  const std::string digits = to_base64({libssh2_hostkey_hash(session, LIBSSH2_HOSTKEY_HASH_SHA256), kBytes});
  return "SHA256:" + digits.substr(0, digits.find('='));
}

}  // namespace

HostKeys::HostKeys(LIBSSH2_SESSION* session, const Source& source, const std::string& known_hosts)
    : session_(session), source_(source), known_(libssh2_knownhost_init(session), libssh2_knownhost_free) {
  if (!known_) throw std::bad_alloc();
  // Line by line, since libssh2 gives up on a file at the first line that it cannot read.
  for (const std::string& raw : split(known_hosts, '\n')) {
    const std::string line(trim(raw));
    if (line.starts_with("@revoked")) revoked_ += line;
    if (!line.starts_with('@'))
      libssh2_knownhost_readline(known_.get(), line.c_str(), line.size(), LIBSSH2_KNOWNHOST_FILE_OPENSSH);
  }
}

int HostKeys::look_up(std::string_view key, int type) const {
  return libssh2_knownhost_checkp(known_.get(), ascii_lower(source_.host).c_str(), source_.port, key.data(), key.size(),
                                  LIBSSH2_KNOWNHOST_TYPE_PLAIN | LIBSSH2_KNOWNHOST_KEYENC_RAW | type, nullptr);
}

void HostKeys::prefer_known_types() const {
  std::vector<std::string> known;
  std::vector<std::string> others;
  for (const KeyType& type : kKeyTypes)
    (look_up(kNoKey, type.of_known_host) == LIBSSH2_KNOWNHOST_CHECK_MISMATCH ? known : others)
        .emplace_back(type.algorithms);
  known.insert(known.end(), others.begin(), others.end());
  libssh2_session_method_pref(session_, LIBSSH2_METHOD_HOSTKEY, join(known, ",").c_str());
}

void HostKeys::check() const {
  size_t size = 0;
  int type_number = 0;
  const char* bytes = libssh2_session_hostkey(session_, &size, &type_number);
  const auto type = std::ranges::find(kKeyTypes, type_number, &KeyType::of_session);
  if (!bytes || type == kKeyTypes.end())
    throw ConfigError(source_.shown_url() + " has no host key of a type that is safe.");
  const std::string_view key(bytes, size);
  const std::string subject = fmt::format("the host key of {}, {},", source_.shown_url(), fingerprint_of(session_));
  if (revoked_.find(to_base64(key)) != std::string::npos)
    throw ConfigError(subject + " is marked as revoked in known_hosts.");
  if (look_up(key, type->of_known_host) == LIBSSH2_KNOWNHOST_CHECK_MATCH) return;
  const bool has_changed = look_up(kNoKey, 0) == LIBSSH2_KNOWNHOST_CHECK_MISMATCH;
  throw ConfigError(fmt::format(
      "{} {}. Once the server's owner has confirmed that fingerprint, {} the line that `ssh-keyscan -p {} HOST` prints "
      "for it.",
      subject, has_changed ? "is not the one in known_hosts, so this may be another server" : "is not in known_hosts",
      has_changed ? "replace the old key with" : "add", source_.port));
}

}  // namespace filedge::sftp
