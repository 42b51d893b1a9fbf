// Writing one file in staging.
#pragma once

#include <future>
#include <optional>
#include <string>

#include "base/file.h"
#include "base/sha256.h"

namespace filedge::landing {

// A file of ours that is removed with this object, unless it was kept.
class TemporaryFile {
 public:
  TemporaryFile(std::string path, int mode);
  TemporaryFile(TemporaryFile&& other) noexcept;
  TemporaryFile& operator=(TemporaryFile&& other) noexcept;
  ~TemporaryFile();

  const File& file() const { return file_; }
  const std::string& path() const { return path_; }
  void rename(std::string path);
  void keep() { kept_ = true; }
  void remove();

 private:
  File file_;
  std::string path_;
  bool kept_ = false;
};

// Complete, but not durable until it is synced.
struct StagedFile {
  TemporaryFile contents;
  std::string hash;
};

class WritingThread;

// While the caller fills one buffer, the worker hashes and writes the one before.
class FileWriter {
 public:
  struct Options {
    bool gzip = false;  // equal input gives equal bytes, on any machine and at any time
    int mode = 0666;
  };

  // Nothing is created until there is something to write.
  FileWriter(std::string path, Options options, WritingThread& worker)
      : path_(std::move(path)), options_(options), worker_(worker) {}
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter();

  // Append here, then call `flush_if_full`.
  std::string& buffer() { return buffer_; }
  void flush_if_full() {
    if (buffer_.size() >= kBufferBytes) flush();
  }
  void append(const File& file) {
    file.for_each_chunk([&](std::string_view chunk) {
      buffer_ += chunk;
      flush_if_full();
    });
  }

  // Before compression.
  uint64_t size() const { return flushed_ + buffer_.size(); }

  // Call once.
  StagedFile finish(std::string final_path);

 private:
  static constexpr size_t kBufferBytes = 230 << 10;

  void flush();
  void swap_buffers();
  void write_full_buffer();
  TemporaryFile compress();

  std::string path_;
  Options options_;
  WritingThread& worker_;
  std::string buffer_;
  uint64_t flushed_ = 0;
  std::future<void> writing_;
  // The worker's, while `writing_` is pending:
  std::string full_buffer_;
  std::optional<TemporaryFile> plain_;
  uint64_t written_back_ = 0;
  Sha256 hash_;
};

}  // namespace filedge::landing
