#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace filedge::landing {

// One thread that does tasks in the order given. It finishes them all before it is destroyed.
class WritingThread {
 public:
  WritingThread();

  std::future<void> submit(std::function<void()> task);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::deque<std::packaged_task<void()>> tasks_;  // guarded by mutex_
  std::jthread thread_;
};

}  // namespace filedge::landing
