#include "format/text/byte_stream.h"

namespace filedge::format {

using store::kReadAlignment;

std::string_view ByteStream::peek(size_t count) {
  while (ahead_.size() - start_ < count) {
    const size_t left = ahead_.size() - start_;
    if (left > 0) std::memmove(ahead_.data(), ahead_.data() + start_, left);
    start_ = 0;
    ahead_.truncate(left);
    ahead_.reserve(left + kReadAlignment);
    const size_t produced = produce({ahead_.data() + left, kReadAlignment});
    if (produced == 0) break;
    ahead_.extend(produced);
  }
  return ahead_.view().substr(start_);
}

size_t ByteStream::read(std::span<char> out) {
  size_t done = 0;
  while (done < out.size()) {
    const size_t wanted = out.size() - done;
    size_t count = 0;
    if (start_ == ahead_.size() && wanted >= kReadAlignment) {
      count = produce(out.subspan(done, wanted - wanted % kReadAlignment));
    } else {
      count = peek().copy(out.data() + done, wanted);
      skip(count);
    }
    if (count == 0) break;
    done += count;
  }
  return done;
}

double FileBytes::fraction_read() const {
  return input_.size() == 0 ? 1 : static_cast<double>(offset_) / static_cast<double>(input_.size());
}

size_t FileBytes::produce(std::span<char> out) {
  if (offset_ >= input_.size()) return 0;
  const size_t count = input_.read_at(offset_, out);
  offset_ += count;
  return count;
}

}  // namespace filedge::format
