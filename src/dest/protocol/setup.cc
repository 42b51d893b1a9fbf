#include "dest/protocol/setup.h"

#include "base/json.h"
#include "base/sha256.h"

namespace filedge::dest {
namespace {

// In the order of TypeId.
constexpr std::array kTypeWords = {"string", "integer", "float", "decimal", "boolean", "date", "timestamp", "json"};

}  // namespace

std::string columns_to_text(const std::vector<rows::DigestColumn>& columns) {
  Json list = Json::array();
  for (const rows::DigestColumn& column : columns) {
    Json& entry =
        list.emplace_back(Json{{"name", column.name}, {"type", kTypeWords.at(static_cast<size_t>(column.type.id))}});
    if (column.type.id == pipeline::TypeId::kDecimal) entry["scale"] = column.type.scale;
    if (column.is_normalized) entry["normalized"] = true;
  }
  return dump_json(list);
}

std::vector<rows::DigestColumn> parse_columns(const std::string& text) {
  std::vector<rows::DigestColumn> columns;
  for (const Json& entry : Json::parse(text)) {
    const auto word = std::ranges::find(kTypeWords, entry.at("type").get<std::string>());
    const auto id = static_cast<pipeline::TypeId>(word == kTypeWords.end() ? 0 : word - kTypeWords.begin());
    columns.emplace_back(entry.at("name").get<std::string>(),
                         pipeline::ColumnType{.id = id, .scale = entry.value("scale", 0)},
                         entry.value("normalized", false));
  }
  return columns;
}

std::string Setup::to_text() const {
  Json fields = {{"table", table},
                 {"table_sql", table_sql},
                 {"config", config},
                 {"program", program},
                 {"columns", Json::parse(columns_to_text(columns))}};
  if (migrated_at != 0) fields["migrated_at"] = migrated_at;
  return dump_json(fields);
}

std::optional<Setup> Setup::parse(const std::string& text, const Migrations& migrations) {
  try {
    const Json fields = Json::parse(text);
    Setup setup{fields.at("table"),
                fields.at("table_sql"),
                fields.at("config"),
                fields.at("program"),
                parse_columns(dump_json(fields.at("columns"))),
                fields.value("migrated_at", int64_t{0})};
    for (rows::DigestColumn& column : setup.columns)
      column.name = migrations.name_today(column.name, setup.migrated_at);
    return setup;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::string Setup::id_of(const std::string& text) { return sha256_hex(text).substr(0, 32); }

}  // namespace filedge::dest
