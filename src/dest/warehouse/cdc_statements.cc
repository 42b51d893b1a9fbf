#include "dest/warehouse/cdc_statements.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace filedge::dest::warehouse {
namespace {

constexpr int kDelete = static_cast<int>(rows::Operation::kDelete);

// How one table of a statement names the keys and the sequence.
struct Side {
  Texts keys;
  Texts sequence;
};

// The expression for a declared column, as it is compared.
std::string comparable(const Target& target, size_t position, const std::string& expression) {
  const pipeline::TypeId type = target.pipeline.reading.columns[position].stored_type().id;
  const bool is_text = type == pipeline::TypeId::kString || type == pipeline::TypeId::kJson;
  return is_text ? target.dialect.bytewise(expression) : expression;
}

Side comparable(const Target& target, Side side) {
  const auto& cdc = *target.pipeline.reading.cdc;
  for (size_t i = 0; i < cdc.keys.size(); ++i) side.keys[i] = comparable(target, cdc.keys[i], side.keys[i]);
  for (size_t i = 0; i < cdc.sequence.size(); ++i)
    side.sequence[i] = comparable(target, cdc.sequence[i], side.sequence[i]);
  return side;
}

template <typename Name>
Side side_of(const Target& target, Name name) {
  Side side;
  for (const size_t key : target.pipeline.reading.cdc->keys) side.keys.push_back(name(key));
  for (const size_t part : target.pipeline.reading.cdc->sequence) side.sequence.push_back(name(part));
  return side;
}

Side staged(const Target& target, const char* prefix) {
  return comparable(target, side_of(target, [&](size_t position) { return fmt::format("{}c{}", prefix, position); }));
}

Side live(const Target& target, const char* prefix) {
  return comparable(target, side_of(target, [&](size_t position) { return prefix + target.column(position); }));
}

// Not by position in `columns:`, which may be reordered while the tombstones last.
Side tombstone_columns(const Target& target, const char* prefix = "") {
  Side side = staged(target, prefix);
  for (size_t i = 0; i < side.keys.size(); ++i) side.keys[i] = fmt::format("{}key_{}", prefix, i + 1);
  for (size_t i = 0; i < side.sequence.size(); ++i) side.sequence[i] = fmt::format("{}sequence_{}", prefix, i + 1);
  return side;
}

Side tombstone(const Target& target, const char* prefix) {
  return comparable(target, tombstone_columns(target, prefix));
}

std::string pairs(const Texts& left, const Texts& right, std::string_view separator) {
  Texts parts(left.size());
  for (size_t i = 0; i < left.size(); ++i) parts[i] = left[i] + " = " + right[i];
  return join(parts, separator);
}

std::string equal(const Texts& left, const Texts& right) { return pairs(left, right, " AND "); }

// Part by part, the first weighing most. Never NULL.
std::string above(const Texts& left, const Texts& right) {
  std::string test = left.back() + " > " + right.back();
  for (size_t i = left.size() - 1; i-- > 0;)
    test = fmt::format("{0} > {1} OR ({0} = {1} AND ({2}))", left[i], right[i], test);
  return "COALESCE(" + test + ", FALSE)";
}

Texts plus(Texts list, const Texts& more) {
  list.insert(list.end(), more.begin(), more.end());
  return list;
}

// A query for each key's latest staged change: of all, or in each File.
std::string latest(const Target& target, const Stage& stage, bool in_each_file) {
  Side side = staged(target, "");
  for (size_t i = 0; i < side.keys.size(); ++i) {
    // BigQuery does not partition by a float. Adding zero makes -0 and 0 one key.
    const pipeline::Column& key = target.pipeline.reading.columns[target.pipeline.reading.cdc->keys[i]];
    if (key.stored_type().id == pipeline::TypeId::kFloat) side.keys[i] = "CAST(" + side.keys[i] + " + 0 AS STRING)";
  }
  if (in_each_file) side.keys.emplace_back("file_position");
  return fmt::format(
      "SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY {} ORDER BY {} DESC, file_position DESC, "
      "row_index DESC) AS place FROM ({}) AS typed) AS ranked WHERE place = 1",
      join(side.keys, ", "), join(side.sequence, " DESC, "), target.typed(stage));
}

class Merges {
 public:
  Merges(const Target& target, const std::string& ledger, const Head& head, const Write& write)
      : target_(target), ledger_(ledger), head_(head), write_(write) {
    std::vector<FileEntry> reloads = write.files;
    std::erase_if(reloads, [](const FileEntry& file) { return file.entry.generation == 1; });
    reloaded_hashes_ = target.hashes(reloads);
    for (const FileEntry& file : reloads) {
      reloaded_positions_ += (reloaded_positions_.empty() ? "" : ", ") + std::to_string(file.entry.position);
    }
  }

  std::string into_table() const {
    const Side row = live(target_, "t.");
    const Side change = staged(target_, "s.");
    const std::string is_stale = is_reloaded_row("t");
    const std::string wins = fmt::format("({} OR NOT {})", is_stale, above(row.sequence, change.sequence));
    const Texts columns = target_.columns();
    const Texts values = target_.values(write_.files, write_.time);
    return fmt::format(
        "MERGE INTO {0} AS t USING ({1}) AS s ON {2} WHEN MATCHED AND {3} AND s.operation = {4} THEN DELETE "
        "WHEN MATCHED AND {3} THEN UPDATE SET {5} "
        "WHEN NOT MATCHED AND s.operation <> {4} THEN INSERT ({6}) VALUES ({7}){8}",
        target_.table(), unbeaten(), equal(row.keys, change.keys), wins, kDelete, pairs(columns, values, ", "),
        join(columns, ", "), join(values, ", "), deleting_the_rest(is_stale));
  }

  std::string into_tombstones() const {
    const Side stone = tombstone(target_, "t.");
    const Side change = staged(target_, "s.");
    const Side names = tombstone_columns(target_);
    const std::string is_stale = is_reloaded_tombstone("t");
    const Texts new_rank = plus(change.sequence, {"s.file_position"});
    const Texts rank_names = plus(names.sequence, {"file_position"});
    return fmt::format(
        "MERGE INTO {0} AS t USING (SELECT * FROM ({1}) AS w WHERE operation = {2}) AS s ON {3} "
        "WHEN MATCHED AND ({4} OR {5}) THEN UPDATE SET {6} WHEN NOT MATCHED THEN INSERT ({7}) VALUES ({8}){9}",
        tombstones(), latest(target_, write_.stage, false), kDelete, equal(stone.keys, change.keys), is_stale,
        above(new_rank, plus(stone.sequence, {"t.file_position"})), pairs(rank_names, new_rank, ", "),
        join(plus(names.keys, rank_names), ", "), join(plus(change.keys, new_rank), ", "), deleting_the_rest(is_stale));
  }

 private:
  std::string tombstones() const { return target_.dialect.table(head_.tombstones); }

  // What an earlier reading of a reloaded File left behind counts for nothing, and goes.
  std::string is_reloaded_row(const char* alias) const {
    if (reloaded_hashes_.empty()) return "FALSE";
    return fmt::format("{}.{} IN ({})", alias, pipeline::kHashColumn, reloaded_hashes_);
  }
  std::string is_reloaded_tombstone(const char* alias) const {
    return reloaded_hashes_.empty() ? "FALSE" : fmt::format("{}.file_position IN ({})", alias, reloaded_positions_);
  }
  std::string deleting_the_rest(const std::string& is_stale) const {
    return reloaded_hashes_.empty() ? "" : " WHEN NOT MATCHED BY SOURCE AND " + is_stale + " THEN DELETE";
  }

  // The latest changes, less those that lose to a tombstone, or to a later File's row with the same sequence.
  std::string unbeaten() const {
    const Side change = staged(target_, "w.");
    const Side stone = tombstone(target_, "d.");
    std::string joins = fmt::format("LEFT JOIN {} AS d ON {}", tombstones(), equal(stone.keys, change.keys));
    std::string condition = fmt::format(
        "(NOT {} OR {})", above(plus(stone.sequence, {"d.file_position"}), plus(change.sequence, {"w.file_position"})),
        is_reloaded_tombstone("d"));

    // Files nearly always come in order, and then there is no later one to look for.
    if (write_.files.front().entry.position < head_.file.position) {
      const Side row = live(target_, "r.");
      joins += fmt::format(" LEFT JOIN {} AS r ON {} AND {} LEFT JOIN {} AS l ON l.content_hash = r.{}",
                           target_.table(), equal(row.keys, change.keys), equal(row.sequence, change.sequence), ledger_,
                           pipeline::kHashColumn);
      condition += fmt::format(" AND (COALESCE(l.file_position, 0) <= w.file_position OR {})", is_reloaded_row("r"));
    }
    return fmt::format("SELECT w.* FROM ({}) AS w {} WHERE {}", latest(target_, write_.stage, false), joins, condition);
  }

  const Target& target_;
  const std::string& ledger_;
  const Head& head_;
  const Write& write_;
  std::string reloaded_hashes_;
  std::string reloaded_positions_;
};

}  // namespace

std::string creating_tombstones(const Target& target, const std::string& name) {
  const Side names = tombstone_columns(target);
  const Side types = side_of(target, [&](size_t position) {
    return target.dialect.types_for(target.pipeline.reading.columns[position].stored_type())[0];
  });
  Texts definitions = plus(names.keys, names.sequence);
  const Texts type_list = plus(types.keys, types.sequence);
  for (size_t i = 0; i < definitions.size(); ++i) definitions[i] += " " + type_list[i];
  return fmt::format("CREATE TABLE IF NOT EXISTS {} ({}, file_position BIGINT){}", target.dialect.table(name),
                     join(definitions, ", "), target.dialect.ledger_options());
}

std::string key_list(const Target& target) {
  return join(side_of(target, [&](size_t position) { return target.column(position); }).keys, ", ");
}

std::string counting_repeated_keys(const Target& target) {
  return fmt::format("SELECT COUNT(*) FROM (SELECT 1 AS one FROM {} AS t GROUP BY {} HAVING COUNT(*) > 1) AS repeated",
                     target.table(), join(live(target, "t.").keys, ", "));
}

std::string finding_tie(const Target& target, const Stage& stage) {
  const Side winner = staged(target, "w.");
  const Side other = staged(target, "s.");
  Texts key_texts;
  for (const std::string& key : winner.keys) {
    key_texts.push_back(fmt::format("CAST({} AS STRING) AS key_{}", key, key_texts.size() + 1));
  }
  // CASE, because a chain of ORs over a wide table would nest too deeply.
  std::string differs = "CASE WHEN s.operation <> w.operation THEN TRUE";
  for (size_t i = 0; i < target.pipeline.reading.columns.size(); ++i) {
    differs += fmt::format(" WHEN {} IS DISTINCT FROM {} THEN TRUE", comparable(target, i, fmt::format("s.c{}", i)),
                           comparable(target, i, fmt::format("w.c{}", i)));
  }
  return fmt::format(
      "SELECT w.row_index AS last_row, s.row_index AS other_row, {} FROM ({}) AS w JOIN ({}) AS s ON "
      "s.file_position = w.file_position AND {} AND {} WHERE {} ELSE FALSE END ORDER BY 1, 2 LIMIT 1",
      join(key_texts, ", "), latest(target, stage, true), target.typed(stage), equal(other.keys, winner.keys),
      equal(other.sequence, winner.sequence), differs);
}

Texts cdc_statements(const Target& target, const std::string& ledger, const Head& head, const Write& write) {
  const Merges merges(target, ledger, head, write);
  return {merges.into_table(), merges.into_tombstones()};
}

}  // namespace filedge::dest::warehouse
