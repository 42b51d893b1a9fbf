#include "ingest/proof/rows/where.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/json.h"
#include "base/text.h"
#include "dest/connector.h"
#include "format/ndjson/ndjson.h"
#include "format/rows/file_reader.h"
#include "format/rows/protection/record.h"
#include "ingest/proof/values/layouts.h"

namespace filedge::proof {
namespace {

using pipeline::Column;
using pipeline::TypeId;

size_t find_column(const pipeline::Reading& reading, const std::string& name) {
  const std::optional<size_t> position = reading.position_of(name);
  if (!position) {
    std::vector<std::string> names(reading.columns.size());
    std::ranges::transform(reading.columns, names.begin(), &Column::dest);
    throw ConfigError(fmt::format("--where: the pipeline has no column {}.{}", quote(name), did_you_mean(name, names)));
  }
  if (reading.columns[*position].type.id == TypeId::kJson)
    throw ConfigError(fmt::format("--where: {} is a json column. Choose the rows by another.", quote(name)));
  return *position;
}

// It is typed in the plain spelling, whichever the Files have.
Column as_typed(const Column& column) {
  return {.source = column.dest,
          .dest = column.dest,
          .type = column.type,
          .trim = column.trim,
          .decimal_separator = '.',
          .encrypt = column.encrypt,
          .hash = column.hash,
          .location = column.location};
}

rows::Batch read_values(const pipeline::Reading& reading, const Json& record) {
  const auto input = store::memory_input("--where", dump_json(record));
  try {
    rows::FileReader reader(reading, *input, {.threads = -1});
    return rows::until_read([&] { return reader.next(); }).value();
  } catch (const DataError& error) {
    throw ConfigError(fmt::format("--where {}: {}", printable(error.fault().column), error.fault().explanation()));
  }
}

void check_keys(const Column& column, const dest::Census& census) {
  const std::string recorded = recorded_protection(column, census);
  if (recorded != rows::kUnknownProtection && (!column.encrypt || !recorded.starts_with("encrypt")))
    rows::check_protection(column, recorded, "");
}

}  // namespace

Where::Where(const pipeline::Pipeline& pipeline, const std::vector<std::string>& conditions)
    : pipeline_(pipeline), clear_(pipeline.reading.columns) {
  std::map<size_t, std::string> by_position;
  for (const std::string& condition : conditions) {
    const size_t equals = condition.find('=');
    if (equals == std::string::npos) throw ConfigError("write --where as COLUMN=VALUE, such as id=7.");
    const std::string name(trim(condition.substr(0, equals)));
    if (!by_position.emplace(find_column(pipeline.reading, name), condition.substr(equals + 1)).second)
      throw ConfigError(fmt::format("--where names {} twice, and a row has one value there.", quote(name)));
  }
  pipeline::Reading reading{.format = &format::kNdjson, .timezone = pipeline.reading.timezone};
  Json record = Json::object();
  for (const auto& [position, value] : by_position) {
    if (storable(value) != value) throw ConfigError("--where: the value is not UTF-8.");
    const Column& column = reading.columns.emplace_back(as_typed(pipeline.reading.columns[position]));
    record[column.source] = value;
    positions_.push_back(position);
    typed_values_.push_back(value);
    forms_.emplace_back(column.dest, column.stored_type(), /*is_rewritten=*/true);
  }
  values_ = read_values(reading, record);
  std::string scratch;
  for (size_t i = 0; i < positions_.size(); ++i)
    bytes_.emplace_back(clear_.of(positions_[i], rows::stored_in(values_.columns[i], 0, scratch), forms_[i]));
}

std::string Where::column_names() const {
  std::vector<std::string> names(forms_.size());
  std::ranges::transform(forms_, names.begin(), &rows::DigestColumn::name);
  return join(names, ", ");
}

const rows::ColumnView& Where::value(size_t position) const {
  return values_.columns.at(std::ranges::find(positions_, position) - positions_.begin());
}

bool Where::matches(const ingest::ValueAt& value_at) {
  for (size_t i = 0; i < positions_.size(); ++i) {
    const rows::Stored value = value_at(positions_[i]);
    if (value.is_null() || clear_.of(positions_[i], value, forms_[i]) != bytes_[i]) return false;
  }
  return true;
}

std::optional<dest::Narrowing> Where::narrowing() const {
  for (size_t i = 0; i < positions_.size(); ++i) {
    const rows::ColumnView& column = values_.columns[i];
    if (pipeline_.reading.columns[positions_[i]].encrypt) continue;
    if (column.type.id == TypeId::kString) return {{forms_[i].name, {std::string(column.string(0))}}};
    if (column.type.id == TypeId::kInteger) return {{forms_[i].name, {std::to_string(column.integer(0))}, true}};
  }
  return std::nullopt;
}

dest::Census Where::find_rows(const std::function<void(const dest::Census&)>& start, const OnMatch& on_match) {
  const std::vector<Column>& columns = pipeline_.reading.columns;
  std::vector<std::optional<size_t>> places;
  std::optional<size_t> time_place;
  dest::RowHandler on_row = [&](std::string_view hash, std::span<const rows::Stored> values) {
    const auto at = [&](std::optional<size_t> place) { return place ? values[*place] : rows::Stored(); };
    const ingest::ValueAt value_at = [&](size_t position) { return at(places[position]); };
    if (matches(value_at)) on_match(hash, value_at, at(time_place), values);
  };
  const auto prepare = [&](const dest::Census& census) {
    places.clear();
    for (const Column& column : columns) places.push_back(census.place_of(column.dest));
    time_place = census.place_of(pipeline::kIngestedAtColumn);
    for (const size_t position : positions_) {
      if (!places[position])
        throw ConfigError(fmt::format("--where: the table has no column {}.", quote(columns[position].dest)));
      check_keys(columns[position], census);
    }
    start(census);
  };
  const dest::Scan scan{
      .start = prepare, .new_handler = [&] { return on_row; }, .reads_load_time = true, .narrowing = narrowing()};
  dest::Census census = dest::Connector(pipeline_, sql::Access::kRead).census(&scan);
  if (places.empty()) {
    throw ConfigError(
        fmt::format("there is no table {} with a ledger. Check the pipeline, or start with `filedge run`.",
                    quote(pipeline_.dest_table)));
  }
  if (clear_.has_met_foreign()) {
    throw ConfigError(
        "--where: some of the table's values do not decrypt, so they may match too. Name their key in previous_keys.");
  }
  return census;
}

}  // namespace filedge::proof
