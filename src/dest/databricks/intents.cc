#include "dest/databricks/intents.h"

#include <fmt/format.h>

#include "base/crash_point.h"
#include "base/log.h"
#include "base/random.h"
#include "base/sha256.h"
#include "base/text.h"

namespace filedge::dest::databricks {
namespace {

using warehouse::Head;
using warehouse::Workspace;
using warehouse::Write;

// Another worker makes the statements again from its own pipeline, and never runs text that it found in the ledger.
// This tells it whether they came out the same.
std::string fingerprint_of(const warehouse::Texts& statements) { return sha256_hex(join(statements, ";")); }

class Intents : public warehouse::Committer {
 public:
  explicit Intents(warehouse::Service& service) : service_(service) {}

  bool is_atomic() const override { return false; }

  bool commit(const Workspace& workspace, const Head& seen, const Write& write) override {
    const warehouse::Texts statements = workspace.row_statements_for(seen, write);
    if (statements.empty())
      return service_.changes_rows(workspace.recording(seen.revision, done(workspace, seen, write), write));

    if (seen.leftover != removed_) service_.remove(seen.leftover);
    Head claimed = seen;
    claimed.revision = random_hex(32);
    claimed.leftover.clear();
    claimed.intent = write;
    claimed.intent->fingerprint = fingerprint_of(statements);
    if (!service_.changes_rows(workspace.ledger.replacing(seen.revision, claimed))) return false;
    crash_point("dest.intent_recorded");

    // If the head has moved, another worker has finished the Write or given it up, and so removed the Stage.
    try {
      return carry_out(workspace, claimed, statements);
    } catch (const sql::Rejected&) {
      give_up(workspace, claimed);
      throw;
    } catch (const warehouse::Refused&) {
      if (give_up(workspace, claimed)) throw;
      return false;
    }
  }

  void settle(const Workspace& workspace, const Head& head) override {
    const warehouse::Texts statements = workspace.row_statements_for(head, *head.intent);
    std::string obstacle = "the pipeline has changed since";
    try {
      if (fingerprint_of(statements) == head.intent->fingerprint) {
        carry_out(workspace, head, statements);
        return;
      }
    } catch (const sql::Rejected& rejection) {
      obstacle = rejection.what();
    } catch (const warehouse::Refused& refusal) {
      obstacle = refusal.what();
    }
    if (!give_up(workspace, head)) return;
    if (head.intent->is_erasure()) {
      log::warning("dest.intent", fmt::format("an interrupted erase cannot be finished ({}). Run it again.", obstacle));
      return;
    }
    if (const warehouse::FileEntry& file = head.intent->files[0]; file.entry.state == State::kUndone) {
      log::warning("dest.intent", fmt::format("an interrupted undo cannot be finished ({}), and its File's rows are "
                                              "still in the table. Run `filedge undo {}` again.",
                                              obstacle, printable(file.hash)));
      return;
    }
    log::warning(
        "dest.intent",
        fmt::format("an interrupted load into table {} cannot be finished ({}). Its {}, from {} on, must be "
                    "loaded again; that replaces any rows that did arrive.",
                    quote(workspace.target.pipeline.dest_table), obstacle,
                    count_of(std::ssize(head.intent->files), "File"), quote(head.intent->files[0].origin.filename)));
  }

 private:
  static Head done(const Workspace& workspace, const Head& head, const Write& write) {
    return after(head, write, workspace.target.pipeline.write_mode);
  }

  bool carry_out(const Workspace& workspace, const Head& head, const warehouse::Texts& statements) {
    for (const std::string& statement : statements) {
      service_.execute(statement);
      crash_point("dest.rows_written");
    }
    return record(workspace, head);
  }

  bool record(const Workspace& workspace, const Head& head) {
    Head next = done(workspace, head, *head.intent);
    next.leftover = head.intent->stage;
    if (!service_.changes_rows(workspace.recording(head.revision, next, *head.intent))) return false;
    crash_point("dest.committed");
    tidy_up(next.leftover);
    return true;
  }

  // Whether an earlier try of this undo got through. The Stage goes first, so that no later one can.
  bool has_removed_its_rows(const Workspace& workspace, const Write& undo) {
    service_.remove(undo.stage);
    return service_
        .query(fmt::format("SELECT 1 FROM {} WHERE {} IN ({}) LIMIT 1", workspace.target.table(), pipeline::kHashColumn,
                           workspace.target.hashes(undo.files)))
        .empty();
  }

  // False if the intent has come to another end. A load can be made again, but deleted rows must leave the ledger.
  bool give_up(const Workspace& workspace, const Head& head) {
    if (head.intent->files[0].entry.state == State::kUndone && has_removed_its_rows(workspace, *head.intent)) {
      record(workspace, head);
      return false;
    }
    Head next = head;
    next.revision = random_hex(32);
    next.intent.reset();
    next.leftover = head.intent->stage;
    if (!service_.changes_rows(workspace.ledger.replacing(head.revision, next))) return false;
    tidy_up(next.leftover);
    return true;
  }

  void tidy_up(const warehouse::Stage& stage) {
    if (try_to_remove(service_, stage)) removed_ = stage;
  }

  warehouse::Service& service_;
  warehouse::Stage removed_;
};

}  // namespace

std::unique_ptr<warehouse::Committer> make_intent_committer(warehouse::Service& service) {
  return std::make_unique<Intents>(service);
}

}  // namespace filedge::dest::databricks
