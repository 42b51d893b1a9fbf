#include "dest/delivery/age.h"

#include "dest/delivery/facts.h"
#include "dest/delivery/names.h"

namespace filedge::delivery {

// Without the fact, Files of the series may have loaded under another write mode.
bool may_be_late(const KnownFile& file, const Known& known) {
  const std::string name = series_fact(file.origin.path);
  return file.entry.position < known.head_position ||
         (!name.empty() && (!known.facts.contains(name) ||
                            order_by_date(file.origin.path, known.fact(name)) == std::strong_ordering::less));
}

Positions later_than(const KnownFile& file, int64_t position, const Known& all) {
  std::map<int64_t, bool> are_later;
  for (const auto& [hash, other] : all.files) {
    if (hash == file.hash || other.entry.state != State::kLoaded) continue;
    const auto by_date = order_by_date(other.origin.path, file.origin.path);
    are_later[other.entry.position] |= by_date ? std::is_gt(*by_date) : other.entry.position > position;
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
  for (const auto& [hash, other] : all.files) consider(other.origin.path);
  return {{name, latest}};
}

}  // namespace filedge::delivery
