#include "ingest/discover/downloads.h"

#include <algorithm>

#include "base/stop.h"
#include "store/bucket/object_input.h"

namespace filedge::ingest {
namespace {

constexpr size_t kThreads = 12;

// Such an object opens several connections itself, so one at a time is enough.
bool comes_in_parts(uint64_t size) { return size > store::kObjectPartBytes; }

}  // namespace

uint64_t Downloads::room_for(uint64_t size) {
  constexpr uint64_t kPerDescriptor = kRoom / 64;
  constexpr uint64_t kPerObject = kRoom / 4096;
  return size > store::kLargestObjectInMemory ? std::max(size, kPerDescriptor) : std::max(size * 16, kPerObject);
}

Downloads::Downloads(std::vector<uint64_t> sizes, Fetch fetch) : sizes_(std::move(sizes)), fetch_(std::move(fetch)) {
  while (threads_.size() < std::min(kThreads, sizes_.size())) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

Downloads::~Downloads() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

bool Downloads::may_start_next() const {
  const size_t next = taken_count_ + started_.size();
  if (has_failed_ || next == sizes_.size() || (is_fetching_parts_ && comes_in_parts(sizes_[next]))) return false;
  return started_.empty() || room_used_ + room_for(sizes_[next]) <= kRoom;
}

void Downloads::work(const std::stop_token& stop) {
  const auto check = [&](size_t /*bytes*/) {
    if (stop.stop_requested()) throw Stopped();
  };
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return may_start_next(); }) && !stop.stop_requested()) {
    const size_t index = taken_count_ + started_.size();
    std::promise<Hashed> promise;
    started_.push_back(promise.get_future());
    room_used_ += room_for(sizes_[index]);
    is_fetching_parts_ |= comes_in_parts(sizes_[index]);
    changed_.notify_all();

    lock.unlock();
    bool has_failed = false;
    try {
      promise.set_value(fetch_(index, check));
    } catch (const store::FileChanged&) {
      promise.set_exception(std::current_exception());
    } catch (const store::Withheld&) {
      promise.set_exception(std::current_exception());
    } catch (...) {
      promise.set_exception(std::current_exception());
      has_failed = true;
    }
    lock.lock();
    has_failed_ |= has_failed;
    if (comes_in_parts(sizes_[index])) is_fetching_parts_ = false;
  }
}

Hashed Downloads::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !started_.empty(); });
  std::future<Hashed> next = std::move(started_.front());
  started_.pop_front();
  room_used_ -= room_for(sizes_[taken_count_++]);
  lock.unlock();
  changed_.notify_all();
  return next.get();
}

bool Downloads::next_is_ready() {
  const std::scoped_lock lock(mutex_);
  return !started_.empty() && started_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace filedge::ingest
