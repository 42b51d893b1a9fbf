#include "dest/warehouse/warehouse_connector.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/crash_point.h"
#include "base/random.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/protocol/plan.h"
#include "dest/warehouse/cdc_statements.h"
#include "dest/warehouse/contention.h"
#include "dest/warehouse/parquet_writer.h"
#include "dest/warehouse/table_setup.h"

namespace filedge::dest::warehouse {
namespace {

using pipeline::WriteMode;

bool has_same_files(const Write& write, const std::vector<FileEntry>& files) {
  return std::ranges::equal(write.files, files, [](const FileEntry& left, const FileEntry& right) {
    return left.hash == right.hash && left.entry.state == right.entry.state;
  });
}

// Those of the Files come first, in their order.
std::vector<FileEntry> entries_of(const std::vector<Step>& steps) {
  std::vector<FileEntry> files;
  for (const Step& step : steps) {
    if (step.changes_ledger()) files.push_back(step.after);
  }
  for (const Step& step : steps) {
    if (step.decision.replaces()) files.push_back(step.replaced());
  }
  return files;
}

// The steps of `write`, each of which may be taken several times.
struct Writing {
  std::function<LedgerReading()> read;
  std::function<std::vector<FileEntry>(const LedgerReading&)> wanted;  // the entries, for the ledger as it is
  std::function<void(Write&)> stage;                                   // gives it its Stage and its counts
  std::function<Facts(const LedgerReading&)> facts;                    // after `stage`
};

class WarehouseConnector : public Connector {
 public:
  WarehouseConnector(const pipeline::Pipeline& pipeline, Warehouse warehouse)
      : pipeline_(pipeline),
        warehouse_(std::move(warehouse)),
        service_(*warehouse_.service),
        ledger_(*warehouse_.dialect, service_),
        setup_(pipeline, *warehouse_.dialect, service_, ledger_),
        target_{pipeline, *warehouse_.dialect} {}

  bool check() override { return checked_.emplace(setup_.look()).shape.has_value(); }

  void check_writable() override {
    load_parquet_writer();
    service_.check_writable(table_exists());
  }

  TableStatus prepare() override {
    // Every query takes a second or so, and acting on stale findings is safe.
    Findings found = checked_ ? *std::exchange(checked_, std::nullopt) : setup_.look();
    for (Contention contention(pipeline_); !setup_.is_complete(found); found = setup_.look()) {
      contention.give_way();
      unless_overtaken([&] { return setup_.complete(found), true; });
    }
    target_.shape = *found.shape;
    const Head head = found.head->intent ? settled({}).head : *found.head;

    const bool truncates = pipeline_.write_mode == WriteMode::kTruncate;
    return {.taken_over = head.taken_over,
            .was_emptied = pipeline_.write_mode != WriteMode::kCdc &&
                           ledger_.has_rows_but_table_has_none(truncates ? std::optional(head.hash) : std::nullopt),
            .head_position = head.position,
            .head_hash = head.hash};
  }

  Ledger ledger() override {
    return if_there([&] { return ledger_.read_entries().entries(); });
  }

  delivery::Known look_up(const delivery::Lookup& lookup) override {
    return lookup.empty() ? delivery::Known() : ledger_.read(lookup).known;
  }

  std::optional<std::string> any_value(size_t column) override {
    const auto rows = service_.query(fmt::format("SELECT t.{0} FROM {1} AS t WHERE t.{0} IS NOT NULL LIMIT 1",
                                                 target_.column(column), target_.table()));
    return rows.empty() ? std::nullopt : rows[0][0].optional_text();
  }

  void add_facts(const Facts& facts) override {
    for (Contention contention(pipeline_);; contention.give_way()) {
      const LedgerReading now = settled(lookup_of(facts));
      const Facts missing = facts_not_among(facts, now.known.facts);
      if (missing.empty()) return;
      Head next = now.head;
      next.revision = random_hex(32);
      if (unless_overtaken(
              [&] { return service_.changes_rows(ledger_.replacing(now.head.revision, next, {}, missing)); }))
        return;
    }
  }

  void adopt(const Ledger& entries) override {
    Texts hashes;
    for (const auto& [hash, entry] : entries) {
      hashes.push_back(hash);
      if (hashes.size() == LedgerTable::kMostEntriesAtOnce) adopt_some(entries, std::exchange(hashes, {}));
    }
    if (!hashes.empty()) adopt_some(entries, hashes);
    crash_point("dest.adopted");
  }

  std::vector<Receipt> load(std::span<const Load> loads) override {
    std::vector<Step> steps;
    std::unordered_map<std::string, delivery::Decision> decisions;  // the latest that meant to write, by hash
    Comparison comparison(*this, loads[0]);
    const auto wanted = [&](const LedgerReading& now) {
      steps = plan_commit(loads, pipeline_, now.known, [&](const KnownFile& file) { return comparison.finds(file); });
      for (const Step& step : steps) {
        if (step.changes_ledger()) decisions[step.load->hash] = step.decision;
      }
      return entries_of(steps);
    };
    const LedgerReading result =
        write({.read = [&] { return settled_for(loads); },
               .wanted = wanted,
               .stage = [&](Write& next) { stage(steps, comparison.take_stage(), next); },
               .facts = [&](const LedgerReading& now) { return facts_to_commit(steps, pipeline_, now.known.facts); }});
    std::vector<Receipt> receipts;
    for (const Step& step : steps) {
      const std::string& hash = step.load->hash;
      const bool is_own = std::ranges::count(own_writes_, result.written_by.at(hash)) > 0;
      receipts.push_back({result.known.files.at(hash).entry,
                          is_own ? decisions.at(hash) : delivery::Decision{delivery::Kind::kAlreadyIn}});
    }
    return receipts;
  }

  Census census() override {
    return if_there([&] {
      for (Contention contention(pipeline_);; contention.give_way()) {
        if (auto census = try_census()) return std::move(*census);
      }
    });
  }

  bool undo(const std::string& hash, int64_t generation, const Facts& facts) override {
    const auto wanted = [&](const LedgerReading& now) -> std::vector<FileEntry> {
      if (!can_undo(now.known.file(hash), generation)) return {};
      FileEntry file = *now.known.file(hash);
      if (std::ranges::count(own_writes_, now.written_by.at(hash)) > 0 && file.entry.state == State::kUndone) return {};
      file.entry = {.generation = generation, .position = file.entry.position, .state = State::kUndone};
      return {file};
    };
    const LedgerReading result = write({.read = [&] { return settled({.hashes = {hash}}); },
                                        .wanted = wanted,
                                        .stage = [&](Write& next) { next.stage = staged({}).stage; },
                                        .facts = [&](const LedgerReading&) { return facts; }});
    const FileEntry* file = result.known.file(hash);
    return can_undo(file, generation) && file->entry.state == State::kUndone;
  }

 private:
  // Compares a File's rows with those of Files in the table. The Stage that this takes then serves for its load.
  class Comparison {
   public:
    Comparison(WarehouseConnector& connector, const Load& load) : connector_(connector), load_(load) {}
    Comparison(const Comparison&) = delete;
    Comparison& operator=(const Comparison&) = delete;
    ~Comparison() {
      if (staged_) try_to_remove(connector_.service_, staged_->stage);
    }

    bool finds(const KnownFile& earlier) {
      const std::string& hash = earlier.hash;
      if (const auto known = results_.find(hash); known != results_.end()) return known->second;
      if (!staged_) staged_ = connector_.staged({&load_});
      const auto run = [&](const std::string& query, const sql::Connection::RowHandler& on_row) {
        for (const sql::Row& row : connector_.service_.query(query)) on_row(row);
      };
      return results_[hash] = have_a_row_in_common(rows_to_compare(connector_.target_, staged_->stage, hash),
                                                   connector_.pipeline_.reading, earlier, run);
    }

    std::optional<Staged> take_stage() { return std::exchange(staged_, std::nullopt); }

   private:
    WarehouseConnector& connector_;
    const Load& load_;
    std::optional<Staged> staged_;
    std::unordered_map<std::string, bool> results_;
  };

  Workspace workspace() const { return {target_, ledger_}; }
  bool table_exists() { return !service_.describe(target_.dialect.table_key()).empty(); }

  // The ledger of a table that was dropped is void.
  template <typename Read>
  std::invoke_result_t<Read> if_there(const Read& read) {
    if (!target_.shape.empty()) return read();
    try {
      if (table_exists()) return read();
    } catch (const NoSuchTable&) {
      return {};
    }
    return {};
  }

  template <typename Action>
  static bool unless_overtaken(const Action& action) {
    try {
      return action();
    } catch (const Conflict&) {
      return false;
    }
  }

  // One whose head has no intent.
  LedgerReading settled(const delivery::Lookup& lookup) {
    for (Contention contention(pipeline_);; contention.give_way()) {
      LedgerReading now = ledger_.read(lookup);
      if (!now.head.intent) return now;
      unless_overtaken([&] { return warehouse_.committer->settle(workspace(), now.head), true; });
    }
  }

  // It may take several reads. The head is the first one's, so no commit can rest on a ledger that changed between.
  LedgerReading settled_for(std::span<const Load> loads) {
    std::optional<LedgerReading> all;
    delivery::Known known = look_up_for(loads, pipeline_, [&](const delivery::Lookup& lookup, delivery::Known& so_far) {
      LedgerReading some = settled(lookup);
      if (!all) {
        all = LedgerReading{.head = some.head};
        so_far = {.head_position = some.head.position, .head_hash = some.head.hash};
      }
      so_far.files.merge(some.known.files);
      so_far.facts.merge(some.known.facts);
      all->written_by.merge(some.written_by);
    });
    all->known = std::move(known);
    return std::move(*all);
  }

  // Commits the entries that are wanted for the ledger as it is, until none are. Returns the ledger then.
  LedgerReading write(const Writing& writing) {
    own_writes_.clear();
    std::optional<Write> offer;
    // For a step that may refuse the Files while their rows are staged.
    const auto or_withdraw = [&](const auto& step) {
      try {
        return step();
      } catch (const Unavailable&) {
        throw;
      } catch (...) {
        if (offer) try_to_remove(service_, offer->stage);
        throw;
      }
    };
    for (Contention contention(pipeline_);; contention.give_way()) {
      LedgerReading now = writing.read();
      const auto wanted = [&] { return or_withdraw([&] { return writing.wanted(now); }); };
      std::vector<FileEntry> files = wanted();
      // Another worker may have given up on the offer and removed its Stage, so only an atomic one is made again.
      if (offer && !(warehouse_.committer->is_atomic() && has_same_files(*offer, files))) {
        try_to_remove(service_, std::exchange(offer, std::nullopt)->stage);
      }
      if (files.empty()) return now;
      if (!offer) {
        offer = Write{.id = own_writes_.emplace_back(random_hex(32)), .time = now_micros(), .files = std::move(files)};
        const double started = steady_seconds();
        writing.stage(*offer);
        // After a long upload the head is likely to have moved, and an offer on the old one would be wasted.
        if (steady_seconds() - started > kLongUploadSeconds) now = writing.read();
        if (!has_same_files(*offer, wanted())) continue;
      }
      offer->facts = or_withdraw([&] { return writing.facts(now); });
      if (!commit(now.head, *offer)) continue;
      for (const FileEntry& file : offer->files) {
        now.known.files[file.hash] = file;
        now.written_by[file.hash] = offer->id;
      }
      return now;
    }
  }

  bool commit(const Head& seen, const Write& offer) {
    try {
      return unless_overtaken([&] { return warehouse_.committer->commit(workspace(), seen, offer); });
    } catch (const sql::Rejected& rejection) {
      try_to_remove(service_, offer.stage);
      throw refusal_of(rejection);
    }
  }

  static DataError refusal_of(const sql::Rejected& rejection) {
    return DataError({.problem = fmt::format("the Destination refused a row: {}", rejection.what()),
                      .remedy = "Correct the File, or the table's constraint"});
  }

  Staged staged(const std::vector<const Load*>& loads) {
    try {
      return stage_rows(service_, pipeline_, loads);
    } catch (const sql::Rejected& rejection) {
      throw refusal_of(rejection);
    }
  }

  // `first` has the rows of the first File, if they are staged already.
  void stage(const std::vector<Step>& steps, std::optional<Staged> first, Write& next) {
    std::vector<const Load*> sources;
    for (const Step& step : steps) {
      if (step.decision.writes_rows()) sources.push_back(step.load);
    }
    if (first && sources != std::vector{steps[0].load})
      try_to_remove(service_, std::exchange(first, std::nullopt)->stage);
    if (sources.empty()) return;

    const Staged rows = first ? *first : staged(sources);
    next.stage = rows.stage;
    for (size_t i = 0; i < sources.size(); ++i) {
      LedgerEntry& entry = std::ranges::find(next.files, sources[i]->hash, &FileEntry::hash)->entry;
      entry.row_count = rows.row_counts[i];
      entry.quarantined_count = sources[i]->rows->quarantined_count();
    }
    crash_point("dest.changes_staged");

    if (!pipeline_.reading.cdc || pipeline_.reading.cdc->last_tie_wins) return;
    if (const auto ties = service_.query(finding_tie(target_, next.stage)); !ties.empty()) {
      try_to_remove(service_, next.stage);
      throw tie_error(pipeline_, ties[0]);
    }
  }

  void adopt_some(const Ledger& entries, const Texts& hashes) {
    for (Contention contention(pipeline_);; contention.give_way()) {
      const LedgerReading now = settled({.hashes = hashes});
      Head next = now.head;
      next.revision = random_hex(32);
      std::vector<FileEntry> files;
      for (const std::string& hash : hashes) {
        const LedgerEntry& given = entries.at(hash);
        if (given.position >= next.position) {
          if (next.hash != hash) next.filename.clear();
          next.position = given.position;
          next.hash = hash;
        }
        const FileEntry* known = now.known.file(hash);
        if (known && known->entry.position != 0) continue;
        files.push_back(known ? *known : FileEntry{hash, {.row_count = given.row_count}});
        files.back().entry.position = given.position;
      }
      if (unless_overtaken([&] { return service_.changes_rows(ledger_.replacing(now.head.revision, next, files)); }))
        return;
    }
  }

  std::optional<Census> try_census() {
    Census census;
    const bool is_atomic = warehouse_.committer->is_atomic();
    const std::string before = is_atomic ? "" : ledger_.read({}).head.revision;
    const LedgerReading now = ledger_.read_with_counts(census.rows);
    if (now.head.intent) {
      throw Unavailable(
          fmt::format("table {} is in the middle of a load. If none is running, `filedge run` finishes it.",
                      quote(pipeline_.dest_table)));
    }
    // Rows change only under an intent, so a head that stood still vouches for them.
    if (!is_atomic && ledger_.read({}).head.revision != before) return std::nullopt;
    census.ledger = now.entries();
    census.head_hash = now.head.hash;
    return census;
  }

  static constexpr double kLongUploadSeconds = 10;

  const pipeline::Pipeline& pipeline_;
  Warehouse warehouse_;
  Service& service_;
  LedgerTable ledger_;
  TableSetup setup_;
  Target target_;  // without a shape until prepared
  std::optional<Findings> checked_;
  Texts own_writes_;  // the ids that the current call has offered
};

}  // namespace

std::unique_ptr<Connector> make_warehouse_connector(const pipeline::Pipeline& pipeline, Warehouse warehouse) {
  return std::make_unique<WarehouseConnector>(pipeline, std::move(warehouse));
}

}  // namespace filedge::dest::warehouse
