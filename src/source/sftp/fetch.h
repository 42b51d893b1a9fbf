// One run for an SFTP source: land each new version of a file, and only then move or delete it on the server.
#pragma once

#include <string>
#include <vector>

#include "source/sftp/source.h"

namespace filedge::sftp {

struct Report {
  std::string run_id;
  std::vector<std::string> paths;  // that have landed; those of an interrupted run come first
  uint64_t bytes = 0;
  std::vector<std::string> unfinished;  // the names of those that may still be being written
  std::vector<std::string> errors;      // about single files, which did not stop the others
};

// `report` says how far it came, also when it throws ConfigError, Unavailable or Stopped.
void fetch(const Source& source, Report& report);

}  // namespace filedge::sftp
