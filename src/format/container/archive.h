// A zip file: a workbook, or an archive of Files. For one thread at a time.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "store/input.h"

struct zip;
struct zip_file;

namespace filedge::format {

bool starts_like_zip(std::string_view first_bytes);

// `kind` is "workbook" or "zip archive", here and below.
[[noreturn]] void refuse_damaged(std::string_view kind, std::string_view detail);

// Everything here throws DataError, or what the Input throws.
class Archive {
 public:
  // One member, inflated as it is read. Never outlives its Archive.
  class Member {
   public:
    // Returns 0 at the end, by when the checksum has been verified.
    size_t read(std::span<char> buffer);
    const std::string& name() const { return name_; }
    double fraction_read() const { return size_ == 0 ? 1 : static_cast<double>(done_) / static_cast<double>(size_); }

   private:
    friend class Archive;
    Member(const Archive& archive, std::string name, zip_file* file, uint64_t size);

    const Archive* archive_;
    std::string name_;
    std::unique_ptr<zip_file, int (*)(zip_file*)> file_;
    uint64_t size_;
    uint64_t done_ = 0;
  };

  struct Entry {
    std::string name;
    uint64_t index = 0;
    uint64_t size = 0;
  };

  Archive(const store::Input& input, std::string_view kind);
  ~Archive();

  // Names match in any letter case.
  bool has(const std::string& name) const { return locate(name) >= 0; }
  // Refuses a zip bomb before inflating any of it.
  Member open(const std::string& name) const;
  Member open(const Entry& entry) const;

  // Folders included. Refuses more than the limit.
  std::vector<Entry> entries() const;
  // Refuses `size` bytes that are packed too tightly. `what` inflates to them.
  void check_inflation(const std::string& what, uint64_t packed, uint64_t size) const;

 private:
  class Source;

  int64_t locate(const std::string& name) const;
  [[noreturn]] void fail(std::string_view detail) const;

  std::string kind_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<zip, void (*)(zip*)> zip_;
};

}  // namespace filedge::format
