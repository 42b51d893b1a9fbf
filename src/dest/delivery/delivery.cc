#include "dest/delivery/delivery.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/sha256.h"
#include "base/text.h"

namespace filedge::delivery {
namespace {

// A digest has a part for the sheet or the types of record, then one for the columns.
constexpr size_t kDigitsPerPart = 8;

}  // namespace

std::string reading_digest(const pipeline::Reading& reading) {
  std::vector<std::string> parts;
  parts.reserve(reading.columns.size());
  for (const pipeline::Column& column : reading.columns) {
    parts.push_back(fmt::format("{:?} {:?} {} {}", ascii_lower(column.dest), column.source, column.position.value_or(0),
                                column.start));
    if (column.supplied) {
      parts.back() += fmt::format(" {} {:?} {:?}", static_cast<int>(column.supplied->from),
                                  column.supplied->pattern.value_or(""), column.supplied->constant);
    }
  }
  std::ranges::sort(parts);
  const auto text_of = [](const auto& name) { return fmt::format("{}", name); };
  std::string sheet = std::visit(text_of, reading.excel.sheet);
  for (const auto& later : reading.excel.later_sheets) sheet += "/" + std::visit(text_of, later);
  if (const auto& types = reading.fixed_width.record_types) sheet += "/" + join(types->to_load, "/");
  return sha256_hex(sheet).substr(0, kDigitsPerPart) + sha256_hex(join(parts, "\n")).substr(0, kDigitsPerPart);
}

// A pipeline's config may have been edited since. But two configs that name two sheets are two pipelines, even if
// both are named after their table.
bool is_read_differently(const Origin& loaded, const Origin& ours) {
  if (loaded.reading.empty() || loaded.reading == ours.reading) return false;
  return loaded.pipeline != ours.pipeline ||
         (loaded.config != ours.config && !loaded.reading.starts_with(ours.reading.substr(0, kDigitsPerPart)));
}

}  // namespace filedge::delivery
