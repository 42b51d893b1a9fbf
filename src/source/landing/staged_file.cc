#include "source/landing/staged_file.h"

#include <fcntl.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <utility>

#include "source/landing/writing_thread.h"

namespace filedge::landing {
namespace {

constexpr uint64_t kWriteBackBytes = 4 << 20;

// ISA-L is faster, but its output depends on the processor.
class Gzip {
 public:
  explicit Gzip(std::function<void(std::string_view)> emit) : emit_(std::move(emit)) {
    constexpr int kLevel = 3;
    constexpr int kWindowWithGzipHeader = 15 + 16;
    constexpr int kMemoryLevel = 8;
    if (deflateInit2(&stream_, kLevel, Z_DEFLATED, kWindowWithGzipHeader, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { deflateEnd(&stream_); }

  void write(std::string_view bytes, int flush) {
    char out[64 << 10];
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(out);
      stream_.avail_out = sizeof out;
      deflate(&stream_, flush);
      emit_({out, sizeof out - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

 private:
  std::function<void(std::string_view)> emit_;
  z_stream stream_{};
};

// Only a hint: it lets the disk work while we do, so that the sync later has little to wait for.
void start_writing_back(const File& file, uint64_t from) {
  ::sync_file_range(file.descriptor(), static_cast<off_t>(from), 0, SYNC_FILE_RANGE_WRITE);
}

}  // namespace

TemporaryFile::TemporaryFile(std::string path, int mode)
    : file_(File::open(path, O_RDWR | O_CREAT | O_EXCL, mode)), path_(std::move(path)) {}

TemporaryFile::TemporaryFile(TemporaryFile&& other) noexcept
    : file_(std::move(other.file_)), path_(std::move(other.path_)), kept_(std::exchange(other.kept_, true)) {}

TemporaryFile& TemporaryFile::operator=(TemporaryFile&& other) noexcept {
  std::swap(file_, other.file_);
  std::swap(path_, other.path_);
  std::swap(kept_, other.kept_);
  return *this;
}

TemporaryFile::~TemporaryFile() {
  if (!kept_) remove();
}

void TemporaryFile::rename(std::string path) {
  rename_file(path_, path);
  path_ = std::move(path);
}

void TemporaryFile::remove() {
  ::unlink(path_.c_str());
  kept_ = true;
}

FileWriter::~FileWriter() {
  if (writing_.valid()) writing_.wait();
}

void FileWriter::flush() {
  swap_buffers();
  writing_ = worker_.submit([this] { write_full_buffer(); });
}

void FileWriter::swap_buffers() {
  if (writing_.valid()) writing_.get();
  flushed_ += buffer_.size();
  buffer_.swap(full_buffer_);
}

void FileWriter::write_full_buffer() {
  if (!plain_) plain_.emplace(path_, options_.mode);
  plain_->file().write(full_buffer_);
  if (!options_.gzip) hash_.update(full_buffer_);
  full_buffer_.clear();
  if (full_buffer_.capacity() > 3 * kBufferBytes) full_buffer_.shrink_to_fit();
  if (!options_.gzip && flushed_ - written_back_ >= kWriteBackBytes) {
    start_writing_back(plain_->file(), std::exchange(written_back_, flushed_));
  }
}

// Compressing at the end needs one compressor, however many files are open.
TemporaryFile FileWriter::compress() {
  TemporaryFile compressed(path_ + ".gz.tmp", options_.mode);
  Gzip gzip([&](std::string_view bytes) {
    compressed.file().write(bytes);
    hash_.update(bytes);
  });
  plain_->file().for_each_chunk([&](std::string_view chunk) { gzip.write(chunk, Z_NO_FLUSH); });
  gzip.write("", Z_FINISH);
  return compressed;
}

StagedFile FileWriter::finish(std::string final_path) {
  swap_buffers();
  write_full_buffer();
  TemporaryFile contents = options_.gzip ? compress() : std::move(*plain_);
  plain_.reset();
  contents.rename(std::move(final_path));
  start_writing_back(contents.file(), written_back_);
  return {std::move(contents), hash_.finish_hex()};
}

}  // namespace filedge::landing
