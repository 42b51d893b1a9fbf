// The Destinations that a new pipeline can be given.
#pragma once

#include <string>
#include <vector>

namespace filedge::infer {

struct Destination {
  std::string type;      // as in `connector:`
  std::string title;     // as people call it
  std::string file_key;  // of a database that is a file: its key, what precedes its path, and its name
  std::string file_scheme;
  std::string file;
  std::vector<std::pair<std::string, std::string>> variables;  // of any other: each key, and the variable to set
  size_t most_columns = 0;                                     // in a table, with Filedge's own
};

// SQLite is the first.
const std::vector<Destination>& destinations();

}  // namespace filedge::infer
