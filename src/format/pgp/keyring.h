// GnuPG, by way of gpgme, on a keyring of its own. It is in a module, so that nothing else needs either.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "store/input.h"

namespace filedge::format {

struct PgpKeys {
  struct Key {
    std::string bytes;
    Location location;
  };

  std::vector<Key> own;
  std::string passphrase;
  std::vector<Key> signers;
};

// Safe from several threads.
class Keyring {
 public:
  virtual ~Keyring() = default;

  struct Opened {
    std::string signer;        // one of PgpKeys::signers, if it has signed: its fingerprint and name
    std::string other_signer;  // or else the id of a key that has
  };

  // Gives `take` the message's text. None of it can be trusted unless this returns. Throws DataError, ConfigError for a
  // wrong passphrase, and what the Input or `take` throws.
  virtual Opened open(const store::Input& message, bool judges_signatures,
                      const std::function<void(std::string_view)>& take) = 0;
};

}  // namespace filedge::format

// All that the module exports. Throws ConfigError.
extern "C" [[gnu::visibility("default")]] filedge::format::Keyring* filedge_open_keyring(
    const filedge::format::PgpKeys& keys);
