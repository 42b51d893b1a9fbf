#include "source/landing/writing_thread.h"

namespace filedge::landing {

WritingThread::WritingThread() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

std::future<void> WritingThread::submit(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  std::future<void> done = tasks_.emplace_back(std::move(task)).get_future();
  lock.unlock();
  submitted_.notify_one();
  return done;
}

void WritingThread::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
    std::packaged_task<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace filedge::landing
