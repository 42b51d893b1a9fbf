#include "store/read_ahead.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

namespace filedge::store {
namespace {

constexpr size_t kPieceBytes = 16 * kReadAlignment;
constexpr size_t kPiecesHeld = 4;

class Pieces {
 public:
  Pieces(const Input& input, const PieceHandler& on_read)
      : input_(input), on_read_(on_read), count_((input.size() + kPieceBytes - 1) / kPieceBytes) {
    try {
      if (count_ > 1) reader_ = std::jthread([this](const std::stop_token& stop) { read_all(stop); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the caller's thread then reads too
    }
  }

  size_t count() const { return count_; }

  // Ask for each in turn. It lasts until the next call.
  std::string_view get(size_t index) {
    if (!reader_.joinable()) return read(index);
    std::unique_lock lock(mutex_);
    used_count_ = index;
    changed_.notify_all();
    changed_.wait(lock, [&] { return read_count_ > index || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    return {buffers_[index % kPiecesHeld].get(), size_of(index)};
  }

 private:
  size_t size_of(size_t index) const { return std::min<uint64_t>(input_.size() - index * kPieceBytes, kPieceBytes); }

  std::string_view read(size_t index) {
    std::unique_ptr<char[]>& buffer = buffers_[index % kPiecesHeld];
    if (!buffer) buffer = std::make_unique_for_overwrite<char[]>(size_of(index));
    const std::string_view piece(buffer.get(), input_.read_at(index * kPieceBytes, {buffer.get(), size_of(index)}));
    on_read_(piece);
    return piece;
  }

  void read_all(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto has_room = [&] { return read_count_ < used_count_ + kPiecesHeld; };
    while (!failure_ && read_count_ < count_ && changed_.wait(lock, stop, has_room) && !stop.stop_requested()) {
      lock.unlock();
      std::exception_ptr failure;
      try {
        read(read_count_);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      failure_ = failure;
      ++read_count_;
      changed_.notify_all();
    }
  }

  const Input& input_;
  const PieceHandler& on_read_;
  size_t count_;
  std::array<std::unique_ptr<char[]>, kPiecesHeld> buffers_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  // Changed only under mutex_:
  size_t read_count_ = 0;
  size_t used_count_ = 0;
  std::exception_ptr failure_;
  std::jthread reader_;  // last, because it uses the rest
};

}  // namespace

void read_ahead(const Input& input, const PieceHandler& on_read, const PieceHandler& use) {
  Pieces pieces(input, on_read);
  for (size_t index = 0; index < pieces.count(); ++index) use(pieces.get(index));
}

}  // namespace filedge::store
