#include "store/stamp.h"

#include <fcntl.h>
#include <fmt/compile.h>
#include <sys/stat.h>

#include <charconv>

#include "base/time.h"

namespace filedge::store {

Stamp Stamp::of(const struct stat& status) {
  // Unsigned, because a time set far in the future may wrap around.
  const auto nanos = [](const timespec& time) {
    return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
  };
  return {static_cast<uint64_t>(status.st_size), nanos(status.st_mtim), nanos(status.st_ctim), status.st_ino};
}

bool Stamp::is_proof_at(int64_t micros) const {
  // S3 keeps times to a second, and FAT and some network file systems to two.
  constexpr int64_t kCoarsestTickMicros = 2 * kMicrosPerSecond;
  return micros - changed_nanos / 1000 > kCoarsestTickMicros;
}

std::string Stamp::to_string() const {
  return fmt::format(FMT_COMPILE("{} {} {} {}"), size, modified_nanos, changed_nanos, inode);
}

std::optional<Stamp> Stamp::parse(std::string_view text) {
  const auto take = [&](auto& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(std::min<size_t>(end - text.data() + 1, text.size()));
    return error == std::errc();
  };
  Stamp stamp;
  if (take(stamp.size) && take(stamp.modified_nanos) && take(stamp.changed_nanos) && take(stamp.inode)) return stamp;
  return std::nullopt;
}

bool is_same_file(const std::string& path, const Stamp& earlier) {
  struct statx status{};
  return ::statx(AT_FDCWD, path.c_str(), 0, STATX_INO | STATX_BTIME, &status) == 0 &&
         (status.stx_mask & STATX_BTIME) != 0 && status.stx_ino == earlier.inode &&
         status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec <= earlier.changed_nanos;
}

}  // namespace filedge::store
