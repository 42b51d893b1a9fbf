// Local files, with the errors and the durability that the standard streams lack.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace filedge {

// A failed system call: "cannot ACTION 'PATH': REASON".
class FileError : public Unavailable {
 public:
  FileError(std::string_view action, std::string_view path, int error_number);
  int error_number() const { return error_number_; }

 private:
  int error_number_;
};

// An open descriptor. Every operation throws FileError.
class File {
 public:
  static File open(const std::string& path);
  // `flags` and `mode` are those of open(2).
  static File open(const std::string& path, int flags, int mode = 0666);

  static std::optional<File> open_if_exists(const std::string& path);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // Fills `buffer` unless the file ends first, and returns the bytes read. Safe from several threads.
  size_t read_at(uint64_t offset, std::span<char> buffer) const;
  // Reads on from the current position; also works on pipes.
  std::string read_up_to(size_t limit) const;
  void write(std::string_view bytes) const;
  void sync() const;
  // Hands over the whole file, always cut at the same places.
  void for_each_chunk(const std::function<void(std::string_view)>& take) const;
  // An exclusive flock, without waiting. It lasts until the file is closed or the process dies.
  bool try_lock() const;

  int descriptor() const { return descriptor_; }
  const std::string& path() const { return path_; }

 private:
  File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

  int descriptor_;
  std::string path_;
};

bool path_exists(const std::string& path);
std::string join_path(std::string_view folder, std::string_view name);
std::string base_name(std::string_view path);
// "." for a bare name.
std::string parent_folder(std::string_view path);
// Absolute, and free of symbolic links as far as the path exists.
std::string canonical_path(const std::string& path);

void rename_file(const std::string& from, const std::string& to);
// Makes the names in a folder durable.
void sync_folder(const std::string& path);
// Creates the folder and any missing parents, durably.
void create_folders(const std::string& path);
// After a crash the file holds its old contents or `contents`, never a mixture.
void replace_file(const std::string& path, std::string_view contents, int mode = 0666);

}  // namespace filedge
