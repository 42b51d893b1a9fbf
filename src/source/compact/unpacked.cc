#include "source/compact/unpacked.h"

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

#include "base/sha256.h"
#include "base/stop.h"
#include "format/container/decompress.h"
#include "format/text/lines.h"

namespace filedge::compact {
namespace {

struct CountedHash {
  Sha256 hash;
  uint64_t size = 0;

  void update(std::string_view bytes) {
    hash.update(bytes);
    size += bytes.size();
  }
};

void for_each_piece(format::ByteStream& stream, const std::function<void(std::string_view)>& take) {
  for (std::string_view piece = stream.peek(); !piece.empty(); piece = stream.peek()) {
    throw_if_stop_requested();
    take(piece);
    stream.skip(piece.size());
  }
}

}  // namespace

std::optional<Unpacked> measure_unpacked(const store::Input& input) {
  format::FileBytes bytes(input);
  const auto inflated = format::decompress(bytes, input.path());
  if (!inflated) return std::nullopt;
  CountedHash seen;
  for_each_piece(*inflated, [&](std::string_view piece) { seen.update(piece); });
  return Unpacked{seen.hash.hex_so_far(), seen.size};
}

std::optional<Beginning> longest_known_beginning(const store::Input& input,
                                                 const std::function<bool(uint64_t size)>& worth_hashing,
                                                 const std::function<bool(const Beginning&)>& is_known) {
  format::FileBytes bytes(input);
  const auto inflated = format::decompress(bytes, input.path());
  format::ByteStream& stream = inflated ? *inflated : bytes;
  // In UTF-16 and UTF-32, the byte of a line break may be a part of another character.
  if (stream.peek(8).substr(0, 8).find('\0') != std::string_view::npos) return std::nullopt;

  CountedHash seen;
  std::optional<Beginning> longest;
  int64_t record_count = 0;
  bool is_in_record = false;
  const auto consider = [&] {
    if (record_count == 0 || !worth_hashing(seen.size)) return;
    if (Beginning beginning{seen.hash.hex_so_far(), record_count}; is_known(beginning)) longest = std::move(beginning);
  };
  for_each_piece(stream, [&](std::string_view piece) {
    while (!piece.empty()) {
      const std::string_view text(piece.begin(), std::ranges::find_if(piece, format::is_line_break));
      seen.update(text);
      if (!is_in_record && text.find('{') != std::string_view::npos) {
        is_in_record = true;
        ++record_count;
      }
      if (text.size() == piece.size()) return;
      if (std::exchange(is_in_record, false)) consider();
      seen.update(piece.substr(text.size(), 1));
      consider();
      piece.remove_prefix(text.size() + 1);
    }
  });
  return longest;
}

}  // namespace filedge::compact
