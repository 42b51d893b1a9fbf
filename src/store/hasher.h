// One File's SHA-256 cannot be split, but several Files can be hashed side by side, and beside other work.
#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <unordered_map>

#include "store/hashed_file.h"

namespace filedge::store {

// For one caller at a time.
class Hasher {
 public:
  Hasher() = default;
  Hasher(const Hasher&) = delete;
  Hasher& operator=(const Hasher&) = delete;
  ~Hasher() { give_up(); }

  // Starts on these in order, after those that it has already. A path that waits to be taken is not added again.
  void add(const std::vector<std::string>& paths);

  // What fingerprint_file gives or throws for a path that was added. The caller hashes others while it waits.
  // `on_progress` gets, on this thread, how many more bytes all threads have hashed.
  Fingerprint take(const std::string& path, const std::function<void(size_t)>& on_progress);

  // Stops the threads. Take nothing afterwards.
  void give_up() { is_given_up_ = true; }

 private:
  struct Task {
    std::string path;
    std::promise<Fingerprint> result;
  };

  // False if none is left.
  bool hash_next(const std::function<void()>& after_each_piece);

  std::unordered_map<std::string, std::future<Fingerprint>> results_;
  std::mutex tasks_mutex_;
  std::deque<Task> tasks_;
  std::atomic<size_t> unreported_bytes_ = 0;
  std::atomic<bool> is_given_up_ = false;
  std::vector<std::future<void>> helpers_;  // last, because they use the rest
};

}  // namespace filedge::store
