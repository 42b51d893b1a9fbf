#include "format/rows/part_scheduler.h"

#include <system_error>

#include "base/allocator.h"
#include "base/stop.h"

namespace filedge::rows {
namespace {

// Threads wait while this much is held, unless the caller is waiting for them.
constexpr size_t kMostHeldBytes = 32 << 20;

size_t bytes_of(const Piece& piece) {
  return piece.batch.memory_bytes + piece.record_bytes + piece.faults.size() * 1'024 +
         piece.keys.size() * sizeof(RowKey);
}

Piece make_piece(PieceMaker& maker, format::Part& part) {
  Piece piece{.member = part.member()};
  try {
    throw_if_stop_requested();
    piece.ends_part = !maker.fill(part, piece);
    if (piece.ends_part) {
      piece.part_lines = part.lines();
      piece.part_share = part.share_of_file();
    }
  } catch (...) {
    piece.failure = std::current_exception();
    piece.ends_part = true;
  }
  return piece;
}

}  // namespace

PartScheduler::PartScheduler(format::Table& table, int threads, const NewMaker& new_maker) : table_(table) {
  for (int i = 0; i < std::max(threads, 1); ++i) makers_.push_back(new_maker());
  if (threads > 0) tune_allocator_for_rows();
  threads_.reserve(threads);
  try {
    for (int i = 0; i < threads; ++i) threads_.emplace_back([this, i] { work(*makers_[i]); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads, or none, do the same work
  }
}

PartScheduler::~PartScheduler() {
  {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
  }
  has_room_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::optional<Piece> PartScheduler::next_on_this_thread() {
  try {
    if (!own_part_) own_part_ = table_.next_part();
  } catch (...) {
    return Piece{.failure = std::current_exception()};
  }
  if (!own_part_) return std::nullopt;
  Piece piece = make_piece(*makers_[0], *own_part_);
  if (piece.ends_part) own_part_.reset();
  return piece;
}

std::optional<Piece> PartScheduler::next() {
  if (threads_.empty()) return next_on_this_thread();
  std::unique_lock lock(mutex_);
  has_piece_.wait(lock, [&] { return lanes_.empty() ? out_of_parts_ : !lanes_.front().pieces.empty(); });
  if (lanes_.empty()) return std::nullopt;
  Piece piece = std::move(lanes_.front().pieces.front());
  lanes_.front().pieces.pop_front();
  if (piece.ends_part) lanes_.pop_front();
  held_bytes_ -= bytes_of(piece);
  has_room_.notify_all();
  return piece;
}

// Null when there is nothing more to do.
PartScheduler::Lane* PartScheduler::start_part(std::unique_ptr<format::Part>& part) {
  const std::scoped_lock table_lock(table_mutex_);
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] {
    return cancelled_ || out_of_parts_ || (held_bytes_ < kMostHeldBytes && lanes_.size() < makers_.size() * 2 + 4);
  });
  if (cancelled_ || out_of_parts_) return nullptr;
  lock.unlock();
  std::exception_ptr failure;
  try {
    part = table_.next_part();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (part) {
    held_bytes_ += part->memory_bytes();
    return &lanes_.emplace_back();
  }
  if (failure) lanes_.emplace_back().pieces.push_back({.failure = failure, .ends_part = true});
  out_of_parts_ = true;
  has_piece_.notify_one();
  return nullptr;
}

void PartScheduler::work(PieceMaker& maker) {
  std::unique_ptr<format::Part> part;
  while (Lane* lane = start_part(part)) {
    const size_t part_bytes = part->memory_bytes();
    while (part) {
      Piece piece = make_piece(maker, *part);
      if (piece.ends_part) part.reset();
      std::unique_lock lock(mutex_);
      held_bytes_ += bytes_of(piece);
      out_of_parts_ |= piece.failure != nullptr;
      lane->pieces.push_back(std::move(piece));
      if (lane == &lanes_.front()) has_piece_.notify_one();
      if (!part) {
        held_bytes_ -= part_bytes;
        has_room_.notify_all();
        break;
      }
      has_room_.wait(lock, [&] {
        return cancelled_ || held_bytes_ < kMostHeldBytes || (lane == &lanes_.front() && lane->pieces.empty());
      });
      if (cancelled_) return;
    }
  }
}

}  // namespace filedge::rows
