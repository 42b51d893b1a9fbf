#include "dest/protocol/census.h"

#include <algorithm>

#include "base/stop.h"
#include "base/text.h"
#include "dest/delivery/facts.h"

namespace filedge::dest {

std::optional<size_t> Census::place_of(const std::string& name) const {
  auto found = std::ranges::find(columns, name, &LiveColumn::name);
  if (found == columns.end())
    found =
        std::ranges::find(columns, ascii_lower(name), [](const LiveColumn& each) { return ascii_lower(each.name); });
  return found == columns.end() ? std::nullopt : std::optional<size_t>(found - columns.begin());
}

bool is_scanned(const std::string& column, const Scan& scan) {
  const std::string name = ascii_lower(column);
  return name != pipeline::kHashColumn && (name != pipeline::kIngestedAtColumn || scan.reads_load_time);
}

delivery::Lookup lookup_for_scan(const Ledger& ledger, const pipeline::Pipeline& pipeline) {
  std::set<std::string> names = {delivery::kProtectionFact, delivery::kMigrationsFact,
                                 delivery::memory_fact(pipeline.name)};
  for (const auto& [hash, entry] : ledger) {
    if (const auto digest = delivery::RowDigest::parse(entry.row_digest))
      names.insert(delivery::setup_fact(digest->setup));
    for (const std::string& id : entry.erasure_ids()) names.insert(delivery::erasure_fact(id));
  }
  return {.facts = {names.begin(), names.end()}};
}

sql::Connection::RowHandler as_stored(std::vector<bool> are_instants, RowHandler on_row) {
  using enum rows::Stored::Kind;
  std::vector<rows::Stored> values(are_instants.size());
  return [are_instants = std::move(are_instants), on_row = std::move(on_row), values](const sql::Row& row) mutable {
    throw_if_stop_requested();
    for (size_t i = 0; i < values.size(); ++i) {
      const sql::Value& cell = row.at(i + 1);
      if (cell.is_null()) {
        values[i] = {};
      } else if (are_instants[i] || cell.is_integer()) {
        values[i] = {are_instants[i] ? kInstant : kInteger, cell.integer()};
      } else {
        values[i] = rows::Stored::of_text(cell.stored_text());
      }
    }
    on_row(row[0].is_null() ? std::string_view() : row[0].stored_text(), values);
  };
}

}  // namespace filedge::dest
