#include "dest/delivery/age.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "dest/delivery/facts.h"
#include "dest/delivery/names.h"

namespace filedge::delivery {
namespace {

const std::string& latest_path_of(const KnownFile& file, const Known& all) {
  const std::string& copy = all.fact(latest_copy_fact(file.hash));
  return order_by_date(copy, file.origin.path) == std::strong_ordering::greater ? copy : file.origin.path;
}

}  // namespace

// Without the fact, Files of the series may have loaded under another write mode.
bool may_be_late(const KnownFile& file, const Known& known) {
  const std::string name = series_fact(file.origin.path);
  return file.entry.position < known.head_position ||
         (!name.empty() && (!known.facts.contains(name) ||
                            order_by_date(file.origin.path, known.fact(name)) == std::strong_ordering::less));
}

Positions later_than(const KnownFile& file, int64_t position, const Known& all) {
  const std::string& own_path = latest_path_of(file, all);
  auto others = all.files | std::views::values | std::views::filter([&](const KnownFile& other) {
                  return other.hash != file.hash && other.entry.state == State::kLoaded;
                });
  // A File of another series that came after a later one is later too.
  int64_t first_later = position;
  for (const KnownFile& other : others) {
    if (order_by_date(latest_path_of(other, all), own_path) == std::strong_ordering::greater)
      first_later = std::min(first_later, other.entry.position);
  }
  const std::string series = series_of(own_path);
  std::map<int64_t, bool> are_later;
  for (const KnownFile& other : others) {
    const std::string& path = latest_path_of(other, all);
    const auto by_date = order_by_date(path, own_path);
    are_later[other.entry.position] |=
        by_date ? std::is_gt(*by_date) : other.entry.position > (series_of(path) == series ? position : first_later);
  }
  are_later[file.entry.position] = false;
  Positions later;
  bool follows_a_later_one = false;
  for (const auto& [at, is_later] : are_later) {
    if (is_later && !follows_a_later_one) later.emplace_back(at, at);
    if (is_later) later.back().second = at;
    follows_a_later_one = is_later;
  }
  return later;
}

Facts series_after(const KnownFile& file, const Known& known, const Known& all) {
  const std::string name = series_fact(file.origin.path);
  if (name.empty()) return {};
  std::string latest = file.origin.path;
  const auto consider = [&](const std::string& path) {
    if (order_by_date(path, latest) == std::strong_ordering::greater) latest = path;
  };
  consider(known.fact(name));
  for (const auto& [hash, other] : all.files) consider(latest_path_of(other, all));
  return {{name, latest}};
}

}  // namespace filedge::delivery
