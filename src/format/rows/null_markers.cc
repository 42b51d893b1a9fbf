#include "format/rows/null_markers.h"

#include <algorithm>
#include <cmath>

#include "format/rows/values/number_text.h"

namespace filedge::rows {

void apply_null_markers(std::span<format::Cell> cells, const pipeline::Column& column) {
  const std::vector<std::string>& markers = column.null_values;
  if (markers.empty()) return;
  const bool trims = column.trim || column.type.id != pipeline::TypeId::kString;
  const auto is_marker = [&](std::string_view text) { return std::ranges::find(markers, text) != markers.end(); };
  const bool any_has_digits = std::ranges::any_of(
      markers, [](const std::string& marker) { return marker.find_first_of("0123456789") != std::string::npos; });

  std::string scratch;
  const auto is_marked = [&](const format::Cell& cell) {
    if (cell.has_text()) return is_marker(cell.text()) || (trims && is_marker(format::trim_spaces(cell.text())));
    if ((cell.kind == format::CellKind::kDouble || cell.kind == format::CellKind::kFloat) &&
        !std::isfinite(cell.real)) {
      return std::ranges::any_of(markers, [&](const std::string& marker) {
        const auto value = parse_non_finite(marker);
        return value && (std::isnan(*value) ? std::isnan(cell.real) : *value == cell.real);
      });
    }
    return any_has_digits && is_marker(format::text_of(cell, scratch));
  };
  for (format::Cell& cell : cells) {
    if ((cell.has_text() || !cell.is_null()) && is_marked(cell)) cell = format::Cell::null();
  }
}

}  // namespace filedge::rows
