#include "sql/second_descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <mutex>

namespace filedge::sql {
namespace {

struct Shared {
  int descriptor = -1;
  int users = 0;
};

std::mutex mutex;
std::map<std::pair<dev_t, ino_t>, Shared> files;

}  // namespace

SecondDescriptor::SecondDescriptor(std::string path) : path_(std::move(path)) {
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0) return;
  file_.emplace(status.st_dev, status.st_ino);
  const std::scoped_lock lock(mutex);
  ++files[*file_].users;
}

SecondDescriptor::~SecondDescriptor() {
  if (!file_) return;
  const std::scoped_lock lock(mutex);
  const auto shared = files.find(*file_);
  if (--shared->second.users > 0) return;
  if (shared->second.descriptor >= 0) ::close(shared->second.descriptor);
  files.erase(shared);
}

int SecondDescriptor::get() const {
  if (!file_) return -1;
  const std::scoped_lock lock(mutex);
  int& descriptor = files[*file_].descriptor;
  if (descriptor < 0) descriptor = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  return descriptor;
}

}  // namespace filedge::sql
