#pragma once

#include "base/file.h"
#include "store/input.h"
#include "store/listing.h"
#include "store/writers.h"

namespace filedge::store {

class LocalInput : public Input {
 public:
  // Throws FileError, also for anything but a regular file.
  explicit LocalInput(const std::string& path);

  const std::string& path() const override { return file_.path(); }
  uint64_t size() const override { return stamp_.size; }
  size_t read_at(uint64_t offset, std::span<char> buffer) const override;

  // As it was opened.
  const Stamp& stamp() const { return stamp_; }
  // Of the file that was opened, which the path may no longer lead to.
  bool has_changed() const;
  Writers writers() const { return writers_of(file_.descriptor()); }

 private:
  File file_;
  Stamp stamp_;
};

}  // namespace filedge::store
