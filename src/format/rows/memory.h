// What a pipeline's earlier Files have settled, so that a later one cannot contradict them unnoticed.
#pragma once

#include <map>
#include <string>

namespace filedge::rows {

// Facts by name. They are stored, so names and values are UTF-8 without NUL, and keep their meaning in later
// releases. A fact is only ever added, never changed, and holds no value from a File.
using Memory = std::map<std::string, std::string>;

}  // namespace filedge::rows
