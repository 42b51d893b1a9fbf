#include "streamt/project/pattern.h"

#include <regex>

namespace filedge::project {

Pattern compile_pattern(const std::string& pattern) {
  try {
    return [expression = std::regex(pattern)](const std::string& text) { return std::regex_search(text, expression); };
  } catch (const std::regex_error&) {
    return nullptr;
  }
}

}  // namespace filedge::project
