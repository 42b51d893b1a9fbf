#include "dest/sql/sql_connector.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/crash_point.h"
#include "base/time.h"
#include "dest/sql/cdc.h"
#include "dest/sql/ledger_tables.h"
#include "dest/sql/row_writer.h"
#include "dest/sql/table.h"
#include "format/rows/file_reader.h"

namespace filedge::dest {
namespace {

using pipeline::WriteMode;

DataFault fault_for(const sql::Rejected& rejection, int64_t row) {
  return {.problem = fmt::format("the Destination refused {}: {}", row > 0 ? "this row" : "a row", rejection.what()),
          .remedy = "Correct the File, or the table's constraint",
          .row = row};
}

class SqlConnector : public Connector {
 public:
  SqlConnector(const pipeline::Pipeline& pipeline, std::unique_ptr<Engine> engine)
      : pipeline_(pipeline), engine_(std::move(engine)), database_(engine_->connection()), ledger_(*engine_) {}

  bool check() override { return look().shape.has_value(); }
  void check_writable() override { engine_->check_writable(); }

  TableStatus prepare() override {
    Findings found = look();
    if (!found.shape || !found.head || !found.head->is_of_current_format ||
        found.has_tombstones != pipeline_.reading.cdc.has_value()) {
      found = set_up();
    }
    shape_ = *found.shape;
    taken_over_ = found.head->taken_over;
    return {.taken_over = taken_over_,
            .was_emptied = was_emptied(*found.head),
            .head_position = found.head->position,
            .head_hash = found.head->hash};
  }

  Ledger ledger() override { return has_ledger() ? ledger_.read() : Ledger(); }

  delivery::Known look_up(const delivery::Lookup& lookup) override {
    delivery::Known known;
    ledger_.look_up(lookup, known);
    return known;
  }

  std::optional<std::string> any_value(size_t column) override {
    return database_
        .query_value(fmt::format("SELECT CAST({0} AS TEXT) FROM {1} WHERE {0} IS NOT NULL LIMIT 1",
                                 sql::quote_name(shape_[column].name), engine_->table()))
        .optional_text();
  }

  void adopt(const Ledger& entries) override {
    sql::Transaction transaction(database_);
    ledger_.lock_head();
    ledger_.adopt(entries);
    transaction.commit();
    crash_point("dest.adopted");
  }

  void add_facts(const Facts& facts) override {
    sql::Transaction transaction(database_);
    ledger_.lock_head();
    ledger_.write(facts_not_among(facts, look_up(lookup_of(facts)).facts));
    transaction.commit();
  }

  std::vector<Receipt> load(std::span<const Load> loads) override {
    while (true) {
      Commit commit;
      try {
        if (try_load(loads, commit)) return receipts_of(commit.steps);
      } catch (const rows::StartOver&) {
        continue;
      } catch (const sql::Rejected& rejection) {
        if (loads.size() > 1 || commit.steps.empty()) throw DataError(fault_for(rejection, 0));
        // The rows that it clashed with may be this very File's, from a worker that has just finished.
        if (decisions_stand(commit.known, known_about(loads), pipeline_))
          throw DataError(locate(commit.steps[0], rejection));
      }
    }
  }

  Census census() override { return has_ledger() ? ledger_.census() : Census(); }

  bool undo(const std::string& hash, int64_t generation, const Facts& facts) override {
    sql::Transaction transaction(database_);
    // As in a load, the rows come before the lock.
    database_.execute(fmt::format("DELETE FROM {} WHERE {} = $1", engine_->table(), pipeline::kHashColumn), {hash});
    ledger_.lock_head();
    const delivery::Known known = look_up({.hashes = {hash}});
    if (!can_undo(known.file(hash), generation)) return false;
    ledger_.set_state({hash, {.state = State::kUndone}});
    ledger_.write(facts);
    crash_point("undo.deleting");
    transaction.commit();
    crash_point("undo.deleted");
    return true;
  }

 private:
  struct Findings {
    std::optional<TableShape> shape;
    std::optional<Head> head;
    bool has_tombstones = false;
  };

  struct Commit {
    delivery::Known known;
    std::vector<Step> steps;
    std::optional<int64_t> staged_rows;  // set once the first File is in kStageTable
  };

  Findings look() {
    if (!engine_->database_exists()) return {};
    Findings found{guard_table(*engine_, pipeline_), ledger_.head()};
    found.has_tombstones = found.shape && found.head && guard_tombstones(*engine_, pipeline_, *found.head);
    return found;
  }

  bool was_emptied(const Head& head) {
    if (pipeline_.write_mode == WriteMode::kCdc) return false;
    std::optional<sql::Transaction> bounds_the_wait;
    if (engine_->limits_waits_only_in_transactions()) bounds_the_wait.emplace(database_);
    return ledger_.has_rows_but_table_has_none(pipeline_.write_mode == WriteMode::kTruncate ? std::optional(head.hash)
                                                                                            : std::nullopt);
  }

  bool has_ledger() {
    if (!shape_.empty()) return true;
    return engine_->database_exists() && !engine_->describe(engine_->table_key()).empty() && ledger_.head();
  }

  Findings set_up() {
    sql::Transaction transaction(database_);
    engine_->begin_setup();
    const Findings found = look();
    if (!found.shape) create_table(*engine_, pipeline_);
    if (!found.shape || !found.head) {
      drop_tombstones(*engine_);
      ledger_.start(/*taken_over=*/found.shape.has_value());
    } else if (!found.head->is_of_current_format) {
      ledger_.migrate();
    }
    if (pipeline_.reading.cdc && !found.has_tombstones) {
      Cdc(*engine_, pipeline_, *guard_table(*engine_, pipeline_)).set_up(ledger_);
    }
    Findings result = look();
    crash_point("dest.setting_up");
    transaction.commit();
    crash_point("dest.set_up");
    return result;
  }

  delivery::Known known_about(std::span<const Load> loads) {
    return look_up_for(loads, pipeline_, [&](const auto& lookup, auto& known) { ledger_.look_up(lookup, known); });
  }

  // False if another worker has meanwhile changed what the plan rested on. Workers that append write their rows side
  // by side, and take turns only to look at the ledger once more and commit.
  bool try_load(std::span<const Load> loads, Commit& commit) {
    const bool locks_late =
        pipeline_.write_mode == WriteMode::kAppend && pipeline_.connector.kind->has_parallel_writers;
    sql::Transaction transaction(database_);
    if (pipeline_.write_mode != WriteMode::kAppend) ledger_.lock_head();
    commit.known = known_about(loads);

    const int64_t now = now_micros();
    RowWriter writer(*engine_, pipeline_, shape_, now);
    commit.steps = plan_commit(loads, pipeline_, commit.known, [&](const KnownFile& earlier) {
      if (!commit.staged_rows) commit.staged_rows = writer.stage(loads[0]);
      return writer.stage_repeats_rows_of(earlier);
    });
    write_rows(commit, writer);
    crash_point("dest.rows_written");

    std::optional<delivery::Known> latest;
    if (locks_late) {
      ledger_.lock_head();
      if (!decisions_stand(commit.known, latest.emplace(known_about(loads)), pipeline_)) return false;
    }
    write_ledger(commit.steps, (latest ? *latest : commit.known).facts, now);
    crash_point("dest.ledger_written");
    transaction.commit();
    crash_point("dest.committed");
    return true;
  }

  void write_rows(Commit& commit, RowWriter& writer) {
    std::vector<Step*> writing;
    for (Step& step : commit.steps) {
      if (step.decision.writes_rows()) writing.push_back(&step);
    }
    if (pipeline_.write_mode != WriteMode::kTruncate) writer.delete_rows_replaced_by(commit.steps);
    if (pipeline_.write_mode != WriteMode::kAppend) {
      for (Step* step : writing) replace_or_merge(*step, writer, commit.known.head_position);
      return;
    }
    std::vector<const Load*> loads(writing.size());
    std::ranges::transform(writing, loads.begin(), &Step::load);
    std::vector<int64_t> counts;
    if (commit.staged_rows) {
      counts.push_back(*commit.staged_rows);
      if (!loads.empty()) expect_all_kept(writer.insert_from(kStageTable, "true", loads[0]->hash), counts[0]);
      database_.execute(fmt::format("DROP TABLE {}", kStageTable));
    } else {
      counts = writer.append(loads);
    }
    for (size_t i = 0; i < writing.size(); ++i) {
      writing[i]->after.entry.row_count = counts[i];
      writing[i]->after.entry.quarantined_count = loads[i]->rows->quarantined_count();
    }
  }

  void replace_or_merge(Step& step, RowWriter& writer, int64_t head_position) {
    const Load& load = *step.load;
    if (pipeline_.write_mode == WriteMode::kTruncate) {
      writer.delete_rows_replaced_by({&step, 1});
      step.after.entry.row_count = writer.append({&load})[0];
      // By its name it may be the latest, though it was seen first.
      return ledger_.advance_head(std::max(load.position, head_position), load.hash);
    }
    step.after.entry.row_count = writer.stage(load);
    Cdc cdc(*engine_, pipeline_, shape_);
    cdc.choose_winners(load, ledger_, taken_over_);
    crash_point("dest.changes_staged");
    cdc.apply(load, writer, {});
    cdc.drop_winners();
    database_.execute(fmt::format("DROP TABLE {}", kStageTable));
    ledger_.advance_head(load.position, load.hash);
  }

  void write_ledger(const std::vector<Step>& steps, const Facts& stored, int64_t now) {
    std::vector<const KnownFile*> entries;
    for (const Step& step : steps) {
      if (step.changes_ledger()) entries.push_back(&step.after);
      if (step.decision.replaces()) ledger_.set_state(step.replaced());
    }
    ledger_.write(facts_to_commit(steps, pipeline_, stored));
    ledger_.write(entries, now);
  }

  // Bulk writes do not say which row they refused. Narrow it down in transactions that are rolled back.
  DataFault locate(const Step& step, const sql::Rejected& rejection) {
    RowRange suspects;
    while (true) {
      try {
        const auto failure = rehearse(step, suspects);
        if (!failure) return fault_for(rejection, 0);
        suspects = failure->first;
        if (suspects.through == suspects.after + 1) return fault_for(failure->second, suspects.through);
      } catch (const rows::StartOver&) {
        continue;
      } catch (const sql::Rejected&) {
        return fault_for(rejection, 0);
      }
    }
  }

  // Writes the rows before the suspects at once, then the suspects in steps. Returns the first step refused.
  std::optional<std::pair<RowRange, sql::Rejected>> rehearse(const Step& planned, RowRange suspects) {
    constexpr int64_t kSteps = 64;
    const Load& load = *planned.load;
    const sql::Transaction never_committed(database_);
    engine_->check_constraints_at_once();
    RowWriter writer(*engine_, pipeline_, shape_, now_micros());
    suspects.through = std::min(suspects.through, writer.stage(load));

    writer.delete_rows_replaced_by({&planned, 1});
    std::optional<Cdc> cdc;
    if (pipeline_.reading.cdc) cdc.emplace(*engine_, pipeline_, shape_).choose_winners(load, ledger_, taken_over_);
    const auto write = [&](RowRange range) {
      if (cdc) return cdc->apply(load, writer, range);
      expect_all_kept(writer.insert_from(kStageTable, range.condition(), load.hash), range.through - range.after);
    };

    write({0, suspects.after});
    const int64_t step = (suspects.through - suspects.after + kSteps - 1) / kSteps;
    for (int64_t done = suspects.after; done < suspects.through; done += step) {
      const RowRange range{done, std::min(done + step, suspects.through)};
      try {
        write(range);
      } catch (const sql::Rejected& rejection) {
        return std::pair(range, rejection);
      }
    }
    return std::nullopt;
  }

  const pipeline::Pipeline& pipeline_;
  std::unique_ptr<Engine> engine_;
  sql::Connection& database_;
  LedgerTables ledger_;
  TableShape shape_;  // empty until prepared
  bool taken_over_ = false;
};

}  // namespace

sql::Options connection_options(const pipeline::Pipeline& pipeline, sql::Access access) {
  return {.role = "Destination",
          .access = access,
          .lock_timeout_seconds = pipeline.lock_timeout_seconds,
          .interruptible = true};
}

std::unique_ptr<Connector> make_sql_connector(const pipeline::Pipeline& pipeline, std::unique_ptr<Engine> engine) {
  return std::make_unique<SqlConnector>(pipeline, std::move(engine));
}

}  // namespace filedge::dest
