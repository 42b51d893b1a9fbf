#include "base/error.h"

#include <fmt/format.h>

#include <vector>

#include "base/text.h"

namespace filedge {

std::string Location::to_string() const { return line > 0 ? fmt::format("{}:{}", file, line) : file; }

ConfigError::ConfigError(const Location& where, const std::string& message)
    : std::runtime_error(where.to_string() + ": " + message) {}

std::string DataFault::explanation() const {
  std::string text = value ? quote(*value) + " " + problem : problem;
  return remedy.empty() ? text : text + ". " + remedy + ".";
}

std::string DataFault::to_string() const {
  std::vector<std::string> place;
  if (row > 0) place.push_back(fmt::format("row {}", row));
  if (line > 0) place.push_back(fmt::format("line {}", line));
  if (!column.empty()) place.push_back("column " + quote(column));
  return place.empty() ? explanation() : join(place, ", ") + ": " + explanation();
}

void refuse_later_format(std::string_view what, int64_t found, int64_t known, const Location& where) {
  if (found <= known) return;
  const std::string message =
      fmt::format("{} has format {}, and this Filedge knows only {}. Upgrade Filedge.", what, found, known);
  throw where.file.empty() ? ConfigError(message) : ConfigError(where, message);
}

}  // namespace filedge
