#include "format/text/text_source.h"

#include "base/stop.h"
#include "format/container/decompress.h"
#include "format/format.h"
#include "format/limits.h"
#include "format/text/encoding.h"
#include "format/text/lines.h"

namespace filedge::format {

TextSource::TextSource(const TableRequest& request)
    : file_(request.input),
      block_bytes_(std::clamp<size_t>(request.block_bytes, 1, kMostRecordBytes)),
      format_(request.reading.format) {
  inflated_ = decompress(file_, request.input.path());
  if (inflated_) stream_ = inflated_.get();
  refuse_binary_format(stream_->peek(512));
  encoding_ = choose_encoding(*stream_, request.reading.encoding);
  if (encoding_ != kUtf8) decoded_ = decode(*stream_, encoding_);
  if (decoded_) stream_ = decoded_.get();
}

// Up to `bytes` from the front, and one more where that completes a CRLF.
TextSource::Front TextSource::fill(size_t bytes) {
  const size_t held = window_.size() - start_;
  if (held <= bytes && !drained_) {
    if (start_ > 0) std::memmove(window_.data(), window_.data() + start_, held);
    start_ = 0;
    window_.truncate(held);
    window_.reserve(bytes + 1);
    const size_t wanted = bytes + 1 - held;
    const size_t count = stream_->read({window_.data() + held, wanted});
    window_.extend(count);
    drained_ = count < wanted;
  }
  const std::string_view rest = window_.view().substr(start_);
  if (rest.size() <= bytes) return {rest, true};
  return {rest.substr(0, rest.substr(bytes - 1, 2) == "\r\n" ? bytes + 1 : bytes), false};
}

TextSource::Front TextSource::find_cut(size_t bytes, const Cut& cut) {
  constexpr size_t kMostWithLineEnd = kMostRecordBytes + 1;
  while (true) {
    throw_if_stop_requested();
    const Front front = fill(bytes);
    const bool at_end = front.at_end && front.text.size() <= kMostRecordBytes;
    const size_t size = cut(front.text, at_end);
    if (size > 0 || at_end) return {front.text.substr(0, size), at_end};
    if (bytes >= kMostWithLineEnd) {
      throw DataError({.problem = "the record that starts here is longer than the limit of 64 MiB",
                       .remedy = format_->has_fixed_widths
                                     ? "If the File has no line ends, set fixed_width: {record_length: ...}"
                                     : "Look for a quote that is never closed, or for missing line ends",
                       .line = 1});
    }
    bytes = std::min(bytes * 2, kMostWithLineEnd);
  }
}

std::string_view TextSource::peek_lines(size_t bytes) {
  return find_cut(bytes, [](std::string_view text, bool at_end) { return cut_lines(text, at_end, 0); }).text;
}

void TextSource::skip_lines(int64_t count) {
  while (count > 0) {
    const std::string_view text = peek_lines(block_bytes_);
    if (text.empty()) return;
    LineReader lines(text);
    while (count > 0 && lines.next()) --count;
    skip(lines.offset());
  }
}

std::optional<Chunk> TextSource::next_chunk(const Cut& cut) {
  if (has_cut_the_end_) return std::nullopt;
  const auto [text, at_end] = find_cut(block_bytes_, cut);
  has_cut_the_end_ = at_end;
  if (text.empty()) return std::nullopt;
  Chunk chunk{.text = text, .is_last = at_end};
  if (stream_ == &file_) chunk.share_of_file = static_cast<double>(text.size()) / static_cast<double>(file_.size());
  const std::string_view rest = at_end ? std::string_view() : window_.view().substr(start_ + text.size());
  // Copy whichever is smaller.
  if (text.size() < rest.size()) {
    chunk.memory = Buffer(text);
    chunk.text = chunk.memory.view();
    skip(text.size());
  } else {
    chunk.memory = std::move(window_);
    window_ = Buffer();
    if (!at_end) window_.reserve(block_bytes_ + 1);
    window_.append(rest);
    start_ = 0;
  }
  return chunk;
}

}  // namespace filedge::format
