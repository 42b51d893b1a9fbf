#include "format/pgp/pgp.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "base/module.h"
#include "base/secret.h"
#include "base/sha256.h"
#include "base/stop.h"
#include "base/text.h"
#include "format/pgp/keyring.h"
#include "ingest/pipeline/file_names.h"

namespace filedge::format {
namespace {

constexpr size_t kStartBytes = 64;
// A message is unpacked whole before it is read, so it could fill the disk.
constexpr uint64_t kMostInflation = 200;
constexpr uint64_t kHarmlessBytes = 1 << 30;

std::string secret_of(const pipeline::KeyReference& key) {
  std::string bytes = resolve_secret(key.reference, key.location);
  // A binary key may end in the line feed that a secret loses.
  constexpr std::string_view kInFile = "secrets:";
  if (key.reference.starts_with(kInFile) && !bytes.empty() && (bytes[0] & 0x80) != 0)
    return File::open(key.reference.substr(kInFile.size())).read_up_to(bytes.size() + 2);
  return bytes;
}

// One for each set of keys, until the process ends. A key that is replaced in its file counts from the next File.
Keyring& keyring_for(const pipeline::Pgp& pgp) {
  PgpKeys keys{.passphrase = pgp.passphrase ? resolve_secret(pgp.passphrase->reference, pgp.passphrase->location) : ""};
  std::string name = fmt::format("{} {}", pgp.keys.size(), sha256_hex(keys.passphrase));
  for (const auto& key : pgp.keys) name += sha256_hex(keys.own.emplace_back(secret_of(key), key.location).bytes);
  for (const auto& key : pgp.signed_by)
    name += sha256_hex(keys.signers.emplace_back(secret_of(key), key.location).bytes);

  static auto* const open = load_from_module<decltype(filedge_open_keyring)>("pgp", "filedge_open_keyring");
  static std::mutex mutex;
  static std::map<std::string, std::unique_ptr<Keyring>> keyrings;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<Keyring>& keyring = keyrings[name];
  if (!keyring) keyring.reset(open(keys));
  return *keyring;
}

Keyring::Opened open_into(ClearFile& clear, const store::Input& message, const pipeline::Pgp& pgp,
                          uint64_t most_bytes) {
  try {
    return keyring_for(pgp).open(message, pgp.judges_signatures, [&](std::string_view bytes) {
      throw_if_stop_requested();
      clear.append(bytes);
      if (clear.size() <= most_bytes) return;
      throw DataError({.problem = "the PGP message unpacks past the limit of 1 GiB and 200 times its size",
                       .remedy = "Have the File packed with gzip before it is encrypted"});
    });
  } catch (const DataError&) {
    throw_if_stop_requested();  // the same signal may have ended gpg
    throw;
  }
}

[[noreturn]] void refuse_unsigned(const std::string& other_signer) {
  if (other_signer.empty())
    throw DataError(
        {.problem = "the File is not signed, and signed_by asks for it", .remedy = "Have it sent again, signed"});
  throw DataError(
      {.problem = fmt::format("the File is signed by the key {}, which signed_by does not list", other_signer),
       .remedy = "If the sender confirms that the key is theirs, add it to signed_by"});
}

}  // namespace

bool starts_like_pgp(std::string_view start) {
  if (starts_with_any(trim(start), {"-----BEGIN PGP MESSAGE-----", "-----BEGIN PGP SIGNED MESSAGE-----"})) return true;
  // A session key's packet, of version 3. The tags alone are letters in EBCDIC.
  const auto has_version_at = [&](size_t at) { return start.size() > at && start[at] == 3; };
  if (start.starts_with('\x84')) return has_version_at(2);
  if (start.starts_with('\x85')) return has_version_at(3);
  return start.starts_with('\xC1') && start.size() > 1 && has_version_at((start[1] & 0xC0) == 0xC0 ? 3 : 2);
}

void check_pgp_keys(const pipeline::Pgp& pgp) { keyring_for(pgp); }

std::unique_ptr<ClearFile> decrypt(const store::Input& input, const pipeline::Reading& reading) {
  if (!reading.pgp || dynamic_cast<const ClearFile*>(&input)) return nullptr;
  const bool needs_signature = !reading.pgp->signed_by.empty();
  if (!needs_signature && !pipeline::has_pgp_suffix(input.path()) &&
      !starts_like_pgp(store::read_up_to(input, kStartBytes)))
    return nullptr;

  const uint64_t most_bytes = std::max(kHarmlessBytes, kMostInflation * input.size());
  auto clear = std::make_unique<ClearFile>(std::string(pipeline::without_pgp_suffix(input.path())));
  Keyring::Opened opened = open_into(*clear, input, *reading.pgp, most_bytes);
  // Some sign and encrypt in two steps. A signature alone starts with one of these tags.
  const std::string start = store::read_up_to(*clear, kStartBytes);
  if (starts_like_pgp(start) || starts_with_any(start, {"\xA3\x01", "\xA3\x02", "\xA3\x03", "\x90\x0D\x03"})) {
    const std::unique_ptr<ClearFile> outer = std::exchange(clear, std::make_unique<ClearFile>(clear->path()));
    const Keyring::Opened inner = open_into(*clear, *outer, *reading.pgp, most_bytes);
    if (opened.signer.empty() && !(inner.signer + inner.other_signer).empty()) opened = inner;
  }
  if (needs_signature && reading.pgp->judges_signatures && opened.signer.empty()) refuse_unsigned(opened.other_signer);
  clear->signer = std::move(opened.signer);
  return clear;
}

}  // namespace filedge::format
