// The order in which a run's Attempts began, for those that must let the earlier ones go first.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

namespace filedge::ingest {

// Safe from several threads.
class Line {
 public:
  size_t join() {
    const std::scoped_lock lock(mutex_);
    return *places_.insert(next_place_++).first;
  }

  // Throws what stopped one of them.
  void wait_for_those_before(size_t place) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return places_.empty() || *places_.begin() >= place; });
    if (failure_) std::rethrow_exception(failure_);
  }

  // Safe to repeat.
  void leave(size_t place, std::exception_ptr failure = nullptr) {
    const std::scoped_lock lock(mutex_);
    if (places_.erase(place) > 0 && !failure_) failure_ = std::move(failure);
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<size_t> places_;
  size_t next_place_ = 0;
  std::exception_ptr failure_;
};

}  // namespace filedge::ingest
