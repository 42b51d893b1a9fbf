#include "ingest/load/copies.h"

#include <algorithm>

#include "dest/delivery/facts.h"
#include "dest/delivery/names.h"

namespace filedge::ingest {
namespace {

using Sightings = std::span<const audit::Sighting>;

dest::Facts pasts_of_paths(Sightings sightings, const delivery::Known& known, const std::string& pipeline,
                           const std::string& directory) {
  dest::Facts facts;
  for (const audit::Sighting& seen : sightings) {
    const dest::KnownFile* original = known.standing_for(known.file(seen.now.hash));
    if (!original || original->entry.row_count == 0 || original->origin.path == seen.path) continue;
    const std::string name = delivery::path_fact(pipeline, seen.path);
    delivery::PathPast past = delivery::parse_path_past(known.fact(name));
    if (std::ranges::count(past.hashes, original->hash) > 0) continue;
    facts[name] = delivery::PathPast{past.hashes, directory, seen.now.hash, past.pages}.to_string();
  }
  return facts;
}

dest::Facts latest_copy_of_head(Sightings sightings, const delivery::Known& known) {
  const dest::KnownFile* head = known.file(known.head_hash);
  if (!head) return {};
  const std::string name = delivery::latest_copy_fact(head->hash);
  std::string latest = known.fact(name);
  for (const audit::Sighting& seen : sightings) {
    if (known.standing_for(known.file(seen.now.hash)) != head || seen.path == head->origin.path) continue;
    if (delivery::order_by_date(seen.path, latest) != std::strong_ordering::less) latest = seen.path;
  }
  return {{name, latest}};
}

// A File whose rows have come again under a later date is as late as that.
dest::Facts latest_copies(Sightings sightings, const delivery::Known& known) {
  dest::Facts facts;
  for (const audit::Sighting& seen : sightings) {
    const dest::KnownFile* original = known.standing_for(known.file(seen.now.hash));
    if (!original || seen.is_repeated ||
        delivery::order_by_date(seen.path, original->origin.path) != std::strong_ordering::greater)
      continue;
    for (const std::string& name : {delivery::latest_copy_fact(original->hash), delivery::series_fact(seen.path)}) {
      std::string& latest = facts.try_emplace(name, known.fact(name)).first->second;
      if (delivery::order_by_date(seen.path, latest) != std::strong_ordering::less) latest = seen.path;
    }
  }
  return facts;
}

}  // namespace

void note_copies(Sightings sightings, const pipeline::Pipeline& pipeline, const std::string& directory,
                 dest::Connector& connector) {
  constexpr size_t kMostAtOnce = 500;
  const bool appends = pipeline.write_mode == pipeline::WriteMode::kAppend;
  if (!appends && !pipeline.goes_by_age()) return;
  for (size_t first = 0; first < sightings.size(); first += kMostAtOnce) {
    const Sightings some = sightings.subspan(first, std::min(kMostAtOnce, sightings.size() - first));
    delivery::Lookup lookup;
    for (const audit::Sighting& seen : some) {
      lookup.hashes.push_back(seen.now.hash);
      const std::string name =
          appends ? delivery::path_fact(pipeline.name, seen.path) : delivery::series_fact(seen.path);
      if (!name.empty()) lookup.facts.push_back(name);
    }
    connector.change_facts({lookup, [&](const delivery::Known& known) {
                              if (appends) return pasts_of_paths(some, known, pipeline.name, directory);
                              return pipeline.takes_snapshots() ? latest_copy_of_head(some, known)
                                                                : latest_copies(some, known);
                            }});
  }
}

}  // namespace filedge::ingest
