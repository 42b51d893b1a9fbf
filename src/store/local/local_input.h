#pragma once

#include "base/file.h"
#include "store/local/writers.h"
#include "store/store.h"

namespace filedge::store {

class LocalInput : public StoredInput {
 public:
  // Throws FileError, also for anything but a regular file.
  explicit LocalInput(const std::string& path);

  const std::string& path() const override { return file_.path(); }
  uint64_t size() const override { return version_.stamp.size; }
  size_t read_at(uint64_t offset, std::span<char> buffer) const override;

  const Version& version() const override { return version_; }
  const File& file() const { return file_; }
  // Of the file that was opened, which the path may no longer lead to.
  bool has_changed() const;
  Writers writers() const { return writers_of(file_.descriptor()); }

 private:
  File file_;
  Version version_;
};

}  // namespace filedge::store
