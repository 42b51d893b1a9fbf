#include "store/local/local_input.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

namespace filedge::store {
namespace {

Stamp stamp_of_regular(const File& file) {
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0) throw FileError("look at", file.path(), errno);
  if (!S_ISREG(status.st_mode)) throw FileError("read", file.path(), S_ISDIR(status.st_mode) ? EISDIR : ESPIPE);
  return Stamp::of(status);
}

}  // namespace

// O_NONBLOCK, so that a named pipe is refused instead of waited on.
LocalInput::LocalInput(const std::string& path)
    : file_(File::open(path, O_RDONLY | O_NONBLOCK)), version_{stamp_of_regular(file_)} {}

size_t LocalInput::read_at(uint64_t offset, std::span<char> buffer) const {
  const size_t wanted = std::min<uint64_t>(buffer.size(), size() - std::min(offset, size()));
  if (file_.read_at(offset, buffer.first(wanted)) != wanted) throw FileChanged("the file shrank while it was read");
  return wanted;
}

bool LocalInput::has_changed() const { return stamp_of_regular(file_) != version_.stamp; }

}  // namespace filedge::store
