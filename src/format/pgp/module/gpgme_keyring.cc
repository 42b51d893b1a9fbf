#include <fmt/format.h>
#include <gpgme.h>

#include <cerrno>
#include <map>

#include "base/text.h"
#include "format/pgp/keyring.h"
#include "format/pgp/module/home.h"

namespace filedge::format {
namespace {

using Context = std::unique_ptr<gpgme_context, void (*)(gpgme_ctx_t)>;
using Data = std::unique_ptr<gpgme_data, void (*)(gpgme_data_t)>;

void check(gpgme_error_t error) {
  if (error != 0)
    throw Unavailable(fmt::format("gpg cannot be used: {}.", gpgme_strerror(error)), Unavailable::Retry::kPointless);
}

// One message on its way through gpg. Keeps what the callbacks throw, which cannot pass through C.
class Transfer {
 public:
  Transfer(const store::Input& message, const std::function<void(std::string_view)>& take,
           const std::string& passphrase)
      : message_(message), take_(take), passphrase_(passphrase) {}

  Data data() {
    static gpgme_data_cbs callbacks{read, write, seek, nullptr};
    gpgme_data_t data = nullptr;
    check(gpgme_data_new_from_cbs(&data, &callbacks, this));
    return {data, gpgme_data_release};
  }

  // `key_name` is null for a message that is encrypted with a passphrase in place of a key.
  static gpgme_error_t give_passphrase(void* self, const char* key_name, const char* /*details*/, int is_retry,
                                       int to) {
    auto& transfer = *static_cast<Transfer*>(self);
    transfer.was_asked_ |= key_name != nullptr;
    if (is_retry != 0) return gpgme_error(GPG_ERR_BAD_PASSPHRASE);
    const std::string line = transfer.passphrase_ + "\n";
    return gpgme_io_writen(to, line.data(), line.size()) == 0 ? 0 : gpgme_error_from_syserror();
  }

  bool was_asked_for_passphrase() const { return was_asked_; }
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <typename Step>
  static ssize_t guarded(void* self, const Step& step) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      return static_cast<ssize_t>(step(transfer));
    } catch (...) {
      transfer.failure_ = std::current_exception();
      errno = EIO;
      return -1;
    }
  }

  // gpgme asks for a few kilobytes at a time, where the Input likes whole blocks.
  static ssize_t read(void* self, void* buffer, size_t size) {
    return guarded(self, [&](Transfer& transfer) -> size_t {
      if (transfer.position_ >= transfer.message_.size()) return 0;
      const uint64_t start = transfer.position_ - transfer.position_ % store::kReadAlignment;
      if (transfer.window_.empty() || start != transfer.window_start_) {
        transfer.window_.resize(store::kReadAlignment);
        transfer.window_.resize(transfer.message_.read_at(transfer.window_start_ = start, transfer.window_));
      }
      const size_t count = transfer.window_.copy(static_cast<char*>(buffer), size, transfer.position_ - start);
      transfer.position_ += count;
      return count;
    });
  }

  static ssize_t write(void* self, const void* buffer, size_t size) {
    return guarded(self,
                   [&](Transfer& transfer) { return transfer.take_({static_cast<const char*>(buffer), size}), size; });
  }

  static off_t seek(void* self, off_t offset, int whence) {
    uint64_t& position = static_cast<Transfer*>(self)->position_;
    if (whence == SEEK_END) return errno = EINVAL, -1;
    position = (whence == SEEK_CUR ? position : 0) + offset;
    return static_cast<off_t>(position);
  }

  const store::Input& message_;
  const std::function<void(std::string_view)>& take_;
  const std::string& passphrase_;
  uint64_t position_ = 0;
  std::string window_;
  uint64_t window_start_ = 0;
  bool was_asked_ = false;
  std::exception_ptr failure_;
};

[[noreturn]] void refuse(std::string problem, std::string remedy) {
  throw DataError({.problem = std::move(problem), .remedy = std::move(remedy)});
}

[[noreturn]] void refuse_damaged(gpgme_error_t error) {
  refuse(fmt::format("the PGP message is cut short, damaged or altered (gpg: {})", gpgme_strerror(error)),
         "Have it sent again");
}

class GpgmeKeyring final : public Keyring {
 public:
  explicit GpgmeKeyring(const PgpKeys& keys) : passphrase_(keys.passphrase) {
    for (const PgpKeys::Key& key : keys.own) {
      const Context context = new_context();
      if (import(context, key)->secret_read == 0)
        throw ConfigError(key.location, "this is not a secret PGP key. `gpg --export-secret-keys --armor` writes one.");
      key_location_ = key.location;
    }
    for (const PgpKeys::Key& key : keys.signers) {
      const Context context = new_context();
      const auto* imported = import(context, key)->imports;
      if (imported == nullptr)
        throw ConfigError(key.location, "this is not a public PGP key. `gpg --export --armor` writes one.");
      for (; imported != nullptr; imported = imported->next) add_signer(imported->fpr);
    }
  }

  Opened open(const store::Input& message, bool judges_signatures,
              const std::function<void(std::string_view)>& take) override {
    const Context context = new_context();
    Transfer transfer(message, take, passphrase_);
    gpgme_set_passphrase_cb(context.get(), Transfer::give_passphrase, &transfer);
    const Data in = transfer.data();
    const Data out = transfer.data();
    const gpgme_data_type_t type = gpgme_data_identify(in.get(), 0);
    transfer.rethrow_failure();
    const bool is_only_signed = type == GPGME_DATA_TYPE_PGP_SIGNED;
    if (type == GPGME_DATA_TYPE_PGP_KEY || type == GPGME_DATA_TYPE_PGP_SIGNATURE) {
      refuse("this is a PGP key, or a signature without its text",
             "Have Files signed with --sign, or leave this one out with file_pattern");
    }
    const gpgme_error_t error = is_only_signed ? gpgme_op_verify(context.get(), in.get(), nullptr, out.get())
                                               : gpgme_op_decrypt_verify(context.get(), in.get(), out.get());
    transfer.rethrow_failure();
    if (error != 0 && !is_only_signed) explain_failure(error, gpgme_op_decrypt_result(context.get()), transfer);
    if (error != 0) refuse_damaged(error);
    if (!judges_signatures) return {};
    const gpgme_signature_t signatures = gpgme_op_verify_result(context.get())->signatures;
    // Then nothing shows that the text is whole.
    if (is_only_signed && signatures == nullptr) refuse_damaged(gpgme_error(GPG_ERR_NO_DATA));
    Opened opened = judge(signatures);
    if (is_only_signed && signers_.empty()) {
      refuse("the File is signed and not encrypted, and without the sender's key nothing shows that it is whole",
             "Add that key to pgp: {signed_by: [...]}");
    }
    return opened;
  }

 private:
  Context new_context() const {
    gpgme_ctx_t made = nullptr;
    check(gpgme_new(&made));
    Context context(made, gpgme_release);
    check(gpgme_ctx_set_engine_info(made, GPGME_PROTOCOL_OpenPGP, nullptr, home_.path().c_str()));
    check(gpgme_set_pinentry_mode(made, GPGME_PINENTRY_MODE_LOOPBACK));
    gpgme_set_offline(made, 1);
    return context;
  }

  // The result lasts as long as the context.
  static gpgme_import_result_t import(const Context& context, const PgpKeys::Key& key) {
    gpgme_data_t made = nullptr;
    check(gpgme_data_new_from_mem(&made, key.bytes.data(), key.bytes.size(), 0));
    const Data data(made, gpgme_data_release);
    if (const gpgme_error_t error = gpgme_op_import(context.get(), made); error != 0)
      throw ConfigError(key.location, fmt::format("gpg cannot read this key: {}.", gpgme_strerror(error)));
    return gpgme_op_import_result(context.get());
  }

  void add_signer(const char* fingerprint) {
    gpgme_key_t found = nullptr;
    if (fingerprint == nullptr || gpgme_get_key(new_context().get(), fingerprint, &found, 0) != 0) return;
    const std::unique_ptr<_gpgme_key, void (*)(gpgme_key_t)> key(found, gpgme_key_unref);
    const std::string name = key->uids ? fmt::format("{} {}", fingerprint, quote(key->uids->uid)) : fingerprint;
    // gpg names a signature's key in either way.
    for (gpgme_subkey_t part = key->subkeys; part != nullptr; part = part->next)
      signers_[part->fpr] = signers_[part->keyid] = name;
  }

  Opened judge(gpgme_signature_t signature) const {
    Opened opened;
    std::string flaw;
    for (; signature != nullptr; signature = signature->next) {
      const gpgme_err_code_t status = gpgme_err_code(signature->status);
      if (status == GPG_ERR_BAD_SIGNATURE) refuse("the File was altered after it was signed", "Have it sent again");
      const std::string id = signature->fpr ? signature->fpr : "without an id";
      const auto signer = signers_.find(id);
      if (signer == signers_.end()) {
        opened.other_signer = id;
      } else if (status == GPG_ERR_NO_ERROR && signature->wrong_key_usage == 0) {
        opened.signer = signer->second;
      } else {
        flaw = fmt::format("the signature of {} does not count (gpg: {})", signer->second,
                           gpgme_strerror(signature->status));
      }
    }
    if (opened.signer.empty() && !flaw.empty())
      refuse(flaw, "Ask the sender for their current key, and put it in signed_by");
    return opened;
  }

  void explain_failure(gpgme_error_t error, gpgme_decrypt_result_t result, const Transfer& transfer) const {
    const gpgme_err_code_t code = gpgme_err_code(error);
    if (transfer.was_asked_for_passphrase() && (code == GPG_ERR_BAD_PASSPHRASE || code == GPG_ERR_NO_PASSPHRASE))
      throw ConfigError(key_location_, "this key is locked. Set pgp: {passphrase: env:NAME} to its passphrase.");
    if (result && result->legacy_cipher_nomdc != 0) {
      refuse("the PGP message has no integrity check, so a change to it could not be noticed",
             "Have it encrypted with AES and a modification detection code (MDC)");
    }
    std::vector<std::string> strangers;
    for (auto* recipient = result ? result->recipients : nullptr; recipient != nullptr; recipient = recipient->next) {
      if (gpgme_err_code(recipient->status) != GPG_ERR_NO_SECKEY) return;
      strangers.emplace_back(recipient->keyid);
    }
    if (!strangers.empty()) {
      refuse(fmt::format("the File is encrypted for the key {}, which is not the pipeline's", join(strangers, " and ")),
             "Have it encrypted for your key, or add that one to pgp: {key: [...]}");
    }
    if (code == GPG_ERR_NO_DATA) {
      refuse("the File is not a PGP message, or only the start of one",
             signers_.empty() ? "Have it sent again" : "Have it sent again, signed as signed_by asks");
    }
  }

  GnupgHome home_;
  std::string passphrase_;
  Location key_location_;
  std::map<std::string, std::string> signers_;  // by the fingerprint or id of each key and subkey
};

}  // namespace
}  // namespace filedge::format

filedge::format::Keyring* filedge_open_keyring(const filedge::format::PgpKeys& keys) {
  gpgme_check_version(nullptr);
  if (gpgme_engine_check_version(GPGME_PROTOCOL_OpenPGP) != 0) {
    throw filedge::ConfigError(
        "pgp: needs the program gpg, which is not on the PATH. Install GnuPG 2.2 or later, as with `apt install gnupg` "
        "or "
        "`dnf install gnupg2`.");
  }
  return new filedge::format::GpgmeKeyring(keys);
}
