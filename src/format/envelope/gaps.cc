#include "format/envelope/gaps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"

namespace filedge::format {

bool Gaps::lacks(size_t column) const { return std::ranges::count(columns, column) > 0; }

std::string Gaps::to_text() const { return fmt::format("{}@{}", fmt::join(columns, ","), link); }

Gaps Gaps::parse(std::string_view text) {
  const size_t at = text.find('@');
  Gaps gaps{.link = std::string(text.substr(at + 1))};
  for (const std::string& position : split(text.substr(0, at), ',')) {
    if (const auto column = number_from<size_t>(position)) gaps.columns.push_back(*column);
  }
  return gaps;
}

}  // namespace filedge::format
