#include "dest/protocol/kept_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace filedge::dest {
namespace {

using rows::Operation;

// Of a row whose key has changed again and again.
constexpr int kMostKeyChanges = 1000;

// Of the commit's own, as the merge chooses: each partition's last, and of those the latest.
template <typename Change>
const Change* latest_of(const std::vector<Change>& changes) {
  std::map<std::string_view, const Change*> lasts;
  for (const Change& change : changes) {
    if (!change.number) continue;
    const Change*& last = lasts[change.place.log];
    if (!last || !change.place.is_before(last->place)) last = &change;
  }
  const auto is_before = [](const Change* one, const Change* other) { return one->place.is_before(other->place); };
  return lasts.empty() ? nullptr : std::ranges::max(std::views::values(lasts), is_before);
}

}  // namespace

std::vector<size_t> amended_columns(const pipeline::Reading& reading) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < reading.columns.size(); ++i) {
    const bool identifies = std::ranges::count(reading.keys, i) + std::ranges::count(reading.sequence, i) > 0;
    if (!identifies && reading.columns[i].type.is_text()) positions.push_back(i);
  }
  return positions;
}

KeptValues::KeptValues(const pipeline::Reading& reading, History& history)
    : reading_(reading),
      history_(history),
      kept_column_(*reading.position_of(pipeline::kKeptColumn)),
      text_columns_(amended_columns(reading)) {
  std::erase(text_columns_, kept_column_);
  for (const size_t key : reading.keys) key_forms_.emplace_back("", reading.columns[key].stored_type(), true);
}

std::string KeptValues::key_of(const std::function<rows::Stored(size_t)>& value_at) const {
  std::string key;
  std::string scratch;
  for (size_t i = 0; i < key_forms_.size(); ++i) {
    const std::string_view bytes = rows::canonical_bytes(value_at(reading_.keys[i]), key_forms_[i], scratch);
    key.append(std::to_string(bytes.size())).append(":").append(bytes);
  }
  return key;
}

std::string KeptValues::key_of(const rows::Batch& batch, size_t row) const {
  std::string scratch;
  return key_of([&](size_t position) { return rows::stored_in(batch.columns[position], row, scratch); });
}

format::Gaps KeptValues::gaps_of(const rows::Batch& batch, size_t row) const {
  const rows::ColumnView& kept = batch.columns[kept_column_];
  return kept.is_null(row) ? format::Gaps() : format::Gaps::parse(kept.string(row));
}

void KeptValues::survey(const rows::Batch& batch, size_t row) {
  if (batch.columns[kept_column_].is_null(row)) return;
  format::Gaps gaps = gaps_of(batch, row);
  if (batch.operations[row] == Operation::kDelete) {
    deletes_.emplace(std::move(gaps.link), Delete{key_of(batch, row), LogPlace::of(reading_, batch, row)});
  } else {
    keys_[key_of(batch, row)];
    if (!gaps.link.empty()) wanted_links_.insert(std::move(gaps.link));
  }
}

void KeptValues::survey_other(const rows::Batch& batch, size_t row) {
  if (batch.operations[row] == Operation::kDelete) return survey(batch, row);
  if (std::string link = gaps_of(batch, row).link; !link.empty())
    other_links_.emplace(key_of(batch, row), std::move(link));
}

// To each old key, and from there to those that it had before.
void KeptValues::follow_links() {
  std::vector<std::string> links(wanted_links_.begin(), wanted_links_.end());
  const auto add_links_of = [&](const std::string& key) {
    for (auto [other, end] = other_links_.equal_range(key); other != end; ++other) {
      if (wanted_links_.insert(other->second).second) links.push_back(other->second);
    }
  };
  for (const auto& [key, known] : keys_) add_links_of(key);
  while (!links.empty()) {
    auto [old, end] = deletes_.equal_range(links.back());
    for (links.pop_back(); old != end; ++old) {
      keys_[old->second.key];
      add_links_of(old->second.key);
    }
  }
}

Scan KeptValues::scan_of_rivals(const Truncates& truncates, const std::set<std::string>& reloaded) {
  follow_links();
  const auto start = [this](const Census& census) {
    places_.clear();
    for (const pipeline::Column& column : reading_.columns) places_.push_back(census.place_of(column.dest).value());
  };
  RowHandler add = [&](std::string_view hash, std::span<const rows::Stored> values) {
    add_rival([&](size_t at) { return values[places_[at]]; }, truncates, reloaded.contains(std::string(hash)));
  };
  return {.start = start, .new_handler = [add = std::move(add)] { return add; }};
}

void KeptValues::add_rival(const std::function<rows::Stored(size_t)>& value_at, const Truncates& truncates,
                           bool is_reloaded) {
  const std::string key = key_of(value_at);
  const auto text_at = [&](size_t position) { return rows::text_of(value_at(position)); };
  const auto number_at = [&](size_t part) { return number_from(text_at(reading_.sequence[part])).value_or(0); };
  Rival rival{.place = {text_at(reading_.sequence[0]), number_at(1), number_at(2)}, .is_reloaded = is_reloaded};
  if (truncates.has_taken(rival.place) || (value_at(kept_column_).is_null() && !keys_.contains(key))) return;
  for (const size_t column : text_columns_)
    rival.texts[column] = value_at(column).is_null() ? std::nullopt : std::optional(text_at(column));
  try {
    const Json origins = value_at(kept_column_).is_null() ? Json::object() : Json::parse(text_at(kept_column_));
    for (const auto& [name, origin] : origins.items()) {
      const auto column = reading_.position_of(name);
      if (column && rival.texts.contains(*column)) rival.origins[*column] = LogPlace::from_json(origin);
    }
  } catch (const Json::exception&) {
    throw ConfigError(
        fmt::format("a value in the table's column {} has been edited. Set it to NULL.", pipeline::kKeptColumn));
  }
  keys_[key].rival = std::move(rival);
}

void KeptValues::collect(const rows::Batch& batch, size_t row, std::optional<RowNumber> number) {
  const auto key = keys_.find(key_of(batch, row));
  if (key == keys_.end()) return;
  Change& change = key->second.changes.emplace_back(number, batch.operations[row], LogPlace::of(reading_, batch, row),
                                                    gaps_of(batch, row));
  key->second.was_erased |= history_.was_erased(batch, row);
  if (change.operation == Operation::kDelete) return;
  for (const size_t column : text_columns_) {
    const rows::ColumnView& values = batch.columns[column];
    if (!change.gaps.lacks(column))
      change.texts[column] = values.is_null(row) ? std::nullopt : std::optional<std::string>(values.string(row));
  }
}

// By the changes alone. Where none speaks of it, its place is before all others.
KeptValues::Value KeptValues::latest_value(const Key& key, size_t column, const LogPlace& as_of, int depth) const {
  // A create starts a new row, so it stands for the value also where it lacks it.
  const Change* latest = nullptr;
  for (const Change& change : key.changes) {
    const bool gives_it = change.operation == Operation::kInsert || change.texts.contains(column);
    if (gives_it && !as_of.is_before(change.place) && (!latest || !change.place.is_before(latest->place)))
      latest = &change;
  }
  if (!latest) return {.place = {.micros = INT64_MIN}, .is_known = false};
  if (latest->texts.contains(column)) return {latest->texts.at(column), latest->place};
  Value value{.is_known = false};
  for (auto [old, end] = deletes_.equal_range(latest->gaps.link);
       old != end && !value.is_known && depth < kMostKeyChanges; ++old)
    value = value_of(keys_.at(old->second.key), column, old->second.place, depth + 1);
  value.place = latest->place;
  return value;
}

KeptValues::Value KeptValues::value_of(const Key& key, size_t column, const LogPlace& as_of, int depth) const {
  Value value = latest_value(key, column, as_of, depth);
  if (const std::optional<Rival>& rival = key.rival) {
    const bool is_kept = rival->origins.contains(column);
    const LogPlace& place = is_kept ? rival->origins.at(column) : rival->place;
    // As when the row was written before the column was declared.
    const auto lacked_it = [&](const Change& change) { return change.place == place && change.gaps.lacks(column); };
    const bool has_it = is_kept || std::ranges::none_of(key.changes, lacked_it);
    if (has_it && !as_of.is_before(place) &&
        (value.place.is_before(place) || (value.place == place && !value.is_known)))
      return {rival->texts.at(column), place};
  }
  value.is_known |= key.was_erased;
  return value;
}

std::optional<Patch> KeptValues::patch_for(const Key& key, const Change& latest) const {
  const auto filled = [&](Patch patch, const auto& columns) {
    Json origins = Json::object();
    for (const size_t column : columns) {
      Value value = value_of(key, column, patch.place);
      if (!value.is_known) patch.operation = Operation::kIncomplete;
      origins[reading_.columns[column].dest] = value.place.to_json();
      patch.texts[column] = std::move(value.text);
    }
    patch.texts[kept_column_] = dump_json(origins);
    return patch;
  };
  const std::optional<Rival>& rival = key.rival;
  const bool row_stays =
      rival && (latest.place.is_before(rival->place) || (latest.place == rival->place && !rival->is_reloaded));
  const auto is_outdated = [&](const auto& origin) {
    const Value value = value_of(key, origin.first, rival->place);
    return value.place != origin.second || value.text != rival->texts.at(origin.first);
  };
  if (row_stays && std::ranges::any_of(rival->origins, is_outdated))
    return filled({Operation::kAmend, rival->texts, rival->place}, std::views::keys(rival->origins));
  if (latest.gaps.columns.empty()) return std::nullopt;
  return filled({latest.operation, {}, latest.place}, latest.gaps.columns);
}

std::map<RowNumber, Patch> KeptValues::patches() const {
  std::map<RowNumber, Patch> found;
  for (const auto& [bytes, key] : keys_) {
    const Change* latest = latest_of(key.changes);
    if (!latest) continue;
    if (std::optional<Patch> patch = patch_for(key, *latest)) found.emplace(*latest->number, std::move(*patch));
  }
  return found;
}

}  // namespace filedge::dest
