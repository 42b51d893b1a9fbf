// Downloads objects ahead of the loading, side by side, but only so far.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "ingest/discover/manifest_file.h"
#include "store/hashed_file.h"

namespace filedge::ingest {

struct Hashed {
  store::Fingerprint fingerprint;
  std::optional<ManifestFile> sidecar;
};

class Downloads {
 public:
  // What may wait to be taken, and again what may be in use: 1 GiB of disk, 64 MiB of memory or 64 descriptors.
  static constexpr uint64_t kRoom = 1 << 30;
  static uint64_t room_for(uint64_t size);

  // Gets the object of that index. It is to call `check` now and then, which throws once nobody waits for it.
  using Fetch = std::function<Hashed(size_t index, const std::function<void(size_t)>& check)>;

  Downloads(std::vector<uint64_t> sizes, Fetch fetch);
  Downloads(const Downloads&) = delete;
  Downloads& operator=(const Downloads&) = delete;
  ~Downloads();

  // Waits for the next in order, and throws what fetching it threw. Go on only after FileChanged or Withheld.
  Hashed take();
  bool next_is_ready();

 private:
  void work(const std::stop_token& stop);
  bool may_start_next() const;

  std::vector<uint64_t> sizes_;
  Fetch fetch_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  // Guarded by mutex_:
  std::deque<std::future<Hashed>> started_;
  size_t taken_count_ = 0;
  uint64_t room_used_ = 0;
  bool is_fetching_parts_ = false;
  bool has_failed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace filedge::ingest
