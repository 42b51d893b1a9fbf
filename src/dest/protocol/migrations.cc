#include "dest/protocol/migrations.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "dest/delivery/facts.h"

namespace filedge::dest {

Migrations Migrations::parse(const std::string& text) {
  if (text.empty()) return {};
  try {
    const Json fields = Json::parse(text);
    Migrations migrations{.time = fields.at("time"), .is_unfinished = fields.at("unfinished")};
    for (const Json& each : fields.at("renames"))
      migrations.renames.push_back({each.at("from"), each.at("to"), each.at("time")});
    return migrations;
  } catch (const Json::exception&) {
    throw ConfigError("the ledger's record of the table's migrations is damaged. Restore the ledger.");
  }
}

Migrations Migrations::in(const delivery::Facts& facts) {
  const auto fact = facts.find(delivery::kMigrationsFact);
  return fact == facts.end() ? Migrations() : parse(fact->second);
}

std::string Migrations::to_text() const {
  Json list = Json::array();
  for (const Rename& rename : renames)
    list.push_back({{"from", rename.from}, {"to", rename.to}, {"time", rename.time}});
  return dump_json({{"time", time}, {"unfinished", is_unfinished}, {"renames", list}});
}

std::string Migrations::name_today(std::string name, int64_t then) const {
  for (const Rename& rename : renames) {
    if (rename.time > then && ascii_lower(rename.from) == ascii_lower(name)) name = rename.to;
  }
  return name;
}

void Migrations::refuse_if_unfinished(const std::string& table, const std::string& config) const {
  if (!is_unfinished) return;
  throw ConfigError(
      fmt::format("a migration of table {} is under way, or was cut short. To finish it:\n"
                  "  filedge migrate --config {} --yes",
                  quote(table), shell_word(config)));
}

}  // namespace filedge::dest
