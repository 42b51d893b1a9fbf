// A descriptor of our own for a database's file, by which other threads can write and sync it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>

namespace filedge::sql {

// Closing any descriptor of a file drops every lock that this process has on it. So the connections to a file share
// one, which is closed with the last of them. Each must hold this for as long as it may hold a lock.
class SecondDescriptor {
 public:
  explicit SecondDescriptor(std::string path);
  SecondDescriptor(const SecondDescriptor&) = delete;
  SecondDescriptor& operator=(const SecondDescriptor&) = delete;
  ~SecondDescriptor();

  // Negative if the file cannot be opened for writing.
  int get() const;

 private:
  std::string path_;
  std::optional<std::pair<dev_t, ino_t>> file_;
};

}  // namespace filedge::sql
