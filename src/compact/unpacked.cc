#include "compact/unpacked.h"

#include <openssl/evp.h>

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

#include "base/stop.h"
#include "base/text.h"
#include "read/text/decompress.h"
#include "read/text/lines.h"

namespace filedge::compact {
namespace {

// A SHA-256 that can be read on the way.
class RunningHash {
 public:
  RunningHash() {
    if (!state_ || !copy_ || EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr) != 1) throw std::bad_alloc();
  }

  void update(std::string_view bytes) {
    EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  uint64_t size() const { return size_; }

  std::string hex_so_far() {
    std::string digest(EVP_MD_get_size(EVP_sha256()), '\0');
    if (EVP_MD_CTX_copy_ex(copy_.get(), state_.get()) != 1) throw std::bad_alloc();
    EVP_DigestFinal_ex(copy_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    return to_hex(digest);
  }

 private:
  using Context = std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)>;

  Context state_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  Context copy_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  uint64_t size_ = 0;
};

void for_each_piece(read::ByteStream& stream, const std::function<void(std::string_view)>& take) {
  for (std::string_view piece = stream.peek(); !piece.empty(); piece = stream.peek()) {
    throw_if_stop_requested();
    take(piece);
    stream.skip(piece.size());
  }
}

}  // namespace

std::optional<Unpacked> measure_unpacked(const store::Input& input) {
  read::FileBytes bytes(input);
  const auto inflated = read::decompress(bytes, input.path());
  if (!inflated) return std::nullopt;
  RunningHash hash;
  for_each_piece(*inflated, [&](std::string_view piece) { hash.update(piece); });
  return Unpacked{hash.hex_so_far(), hash.size()};
}

std::optional<Beginning> longest_known_beginning(const store::Input& input,
                                                 const std::function<bool(uint64_t size)>& worth_hashing,
                                                 const std::function<bool(const Beginning&)>& is_known) {
  read::FileBytes bytes(input);
  const auto inflated = read::decompress(bytes, input.path());
  read::ByteStream& stream = inflated ? *inflated : bytes;
  // In UTF-16 and UTF-32, the byte of a line break may be a part of another character.
  if (stream.peek(8).substr(0, 8).find('\0') != std::string_view::npos) return std::nullopt;

  RunningHash hash;
  std::optional<Beginning> longest;
  int64_t record_count = 0;
  bool is_in_record = false;
  const auto consider = [&] {
    if (record_count == 0 || !worth_hashing(hash.size())) return;
    if (Beginning beginning{hash.hex_so_far(), record_count}; is_known(beginning)) longest = std::move(beginning);
  };
  for_each_piece(stream, [&](std::string_view piece) {
    while (!piece.empty()) {
      const std::string_view text(piece.begin(), std::ranges::find_if(piece, read::is_line_break));
      hash.update(text);
      if (!is_in_record && text.find('{') != std::string_view::npos) {
        is_in_record = true;
        ++record_count;
      }
      if (text.size() == piece.size()) return;
      if (std::exchange(is_in_record, false)) consider();
      hash.update(piece.substr(text.size(), 1));
      consider();
      piece.remove_prefix(text.size() + 1);
    }
  });
  return longest;
}

}  // namespace filedge::compact
