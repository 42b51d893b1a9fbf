// The members of a zip archive that load as one File. Their names are only ever shown, and never become paths.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/error.h"
#include "format/container/archive.h"
#include "format/format.h"
#include "ingest/pipeline/reading.h"

namespace filedge::format {

// Everything here throws DataError, or what the Input throws. `input` must outlive what is made of it.
class Members {
 public:
  // Null unless `input` is a zip archive of Files, which a workbook is not. With no format, the members are all that
  // may hold data. Refuses an archive that is past the limits, or has no member of the format.
  static std::unique_ptr<Members> of(const store::Input& input, const Format* format);

  // In the order in which they load, which is that of their names.
  const std::vector<std::string>& names() const { return names_; }
  uint64_t size(size_t member) const { return entries_[member].size; }
  // The other members, but for folders and what operating systems add.
  const std::vector<std::string>& left_out() const { return left_out_; }

  // Neither outlives the Members. Text is inflated as it is read, and is slow to read backwards; so a member in
  // another format is held in memory, up to a limit.
  std::unique_ptr<store::Input> open(size_t member) const;
  std::unique_ptr<store::Input> stream(size_t member) const;
  bool are_held_in_memory() const { return format_ && !format_->is_text; }

  Members(const store::Input& input, const Format* format);

 private:
  class Stream;

  void choose();

  Archive archive_;
  const Format* format_;
  std::vector<Archive::Entry> entries_;
  std::vector<std::string> names_;
  std::vector<std::string> left_out_;
  mutable std::mutex mutex_;  // around any use of archive_ by a Stream
};

// Says in the fault that it is in this member.
void name_member(const std::string& name, DataFault& fault);

// Of all members that may hold data; none unless `input` is a zip archive of Files.
std::vector<std::string> member_names(const store::Input& input);

}  // namespace filedge::format
