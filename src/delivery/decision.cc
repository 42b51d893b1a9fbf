#include "delivery/decision.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "delivery/facts.h"
#include "delivery/names.h"

namespace filedge::delivery {
namespace {

using pipeline::Resend;
using pipeline::WriteMode;
using About = Question::About;
using Outcome = std::variant<Decision, Question, DataFault>;

bool is_loaded(const KnownFile* file) { return file && file->entry.state == State::kLoaded; }

class Decider {
 public:
  Decider(const Delivery& file, const pipeline::Pipeline& pipeline, const Known& known, const Answers& answers)
      : file_(file), pipeline_(pipeline), known_(known), answers_(answers), own_(known.file(file.hash)) {}

  Outcome decide() {
    Outcome outcome = by_what_is_known();
    if (open_question_) return *open_question_;
    return outcome;
  }

 private:
  Outcome by_what_is_known() {
    const bool is_in = own_ && own_->entry.generation >= file_.generation;
    const KnownFile* twin = own_ ? own_ : holder_of(file_.origin.text.sha256);
    // A reload is how a pipeline comes to read its own File in a new way.
    const bool is_own_reload = own_ && !is_in && own_->origin.pipeline == file_.origin.pipeline;
    if (twin && !is_own_reload && is_read_differently(twin->origin, file_.origin)) return read_differently(*twin);
    if (is_in) return Decision{Kind::kAlreadyIn};
    if (pipeline_.write_mode == WriteMode::kTruncate) return of_snapshot(own_ ? nullptr : twin);
    if (!own_ && file_.cause != Cause::kRequested) {
      if (const KnownFile* original = twin ? twin : holder_if_all_members_are_known()) {
        return Decision{Kind::kDuplicate, *original};
      }
    }
    if (pipeline_.write_mode == WriteMode::kCdc) return Decision{Kind::kNew};
    if (is_loaded(own_)) return Decision{Kind::kReloaded};
    return of_rows_to_append(twin);
  }

  // Until it is answered the outcome is void, so any answer will do.
  bool ask(Question question) {
    const auto answer = answers_.find({question.about, question.hash});
    if (answer != answers_.end()) return answer->second;
    if (!open_question_) open_question_ = std::move(question);
    return false;
  }

  bool shares_rows_with(const KnownFile& other) {
    return other.entry.row_count > 0 && ask({About::kRowsInCommon, other.hash});
  }

  const KnownFile* holder_of(const std::string& text) const {
    for (const KnownFile* holder : {known_.file_named_by(text_fact(text, file_.partition)),
                                    known_.file_named_by(text_fact(text)), known_.file(text)}) {
      if (!holder) continue;
      // The ledger may not know its path.
      const bool is_followed = std::ranges::count(file_.follows, holder->hash, &Earlier::hash) > 0;
      if (holder->origin.path.empty() ? file_.partition.empty() || is_followed
                                      : lies_in(holder->origin.path, file_.partition))
        return holder;
    }
    return nullptr;
  }

  const KnownFile* holder_if_all_members_are_known() const {
    const auto is_known = [&](const Piece& member) { return holder_of(member.sha256) != nullptr; };
    return !file_.members.empty() && std::ranges::all_of(file_.members, is_known) ? holder_of(file_.members[0].sha256)
                                                                                  : nullptr;
  }

  Outcome of_snapshot(const KnownFile* twin) const {
    const KnownFile* head = known_.file(known_.head_hash);
    const auto beside_head = [&](Kind kind) { return Decision{kind, head ? std::optional(*head) : std::nullopt}; };
    Snapshot ours{file_.origin.path, file_.origin.modified_micros};
    Snapshot latest;
    if (head) latest = {head->origin.path, head->origin.modified_micros};
    if (head && latest.path.empty())
      std::tie(ours.path, latest.path) = std::tie(file_.origin.filename, head->origin.filename);

    Cause cause = file_.cause;
    if (twin && cause == Cause::kDelivered) {
      const KnownFile* before =
          file_.follows.empty() ? nullptr : known_.standing_for(known_.file(file_.follows.back().hash));
      const bool is_same_path = unpacked_name(twin->origin.filename) == unpacked_name(file_.origin.filename);
      const bool is_repacked = before ? before == known_.standing_for(twin) : is_same_path;
      const bool is_in_table = head && (head == twin || head->origin.text == file_.origin.text);
      if (is_repacked || is_in_table || !is_later(ours, latest)) return Decision{Kind::kDuplicate, *twin};
      cause = is_same_path ? Cause::kReturned : Cause::kRepeated;
    }

    const auto by_date = cause == Cause::kRequested ? std::nullopt : order_by_date(ours.path, latest.path);
    if (by_date ? std::is_lt(*by_date) : file_.position < known_.head_position) return beside_head(Kind::kSuperseded);
    if (cause != Cause::kRepeated || pipeline_.resend == Resend::kReplace || head == own_) return Decision{Kind::kNew};
    return DataFault{
        .problem = fmt::format("it has the contents of an earlier snapshot, and the table holds {}, so it may be an "
                               "old file that was sent again by mistake",
                               head ? head->describe() : "a later one"),
        .remedy = fmt::format("To apply it, run `filedge requeue {0} --reload`, or set resend: replace. To keep the "
                              "table as it is, run `filedge dismiss {0} --reason …`",
                              file_.hash.substr(0, 12))};
  }

  Outcome of_rows_to_append(const KnownFile* twin) {
    if (const KnownFile* standing = known_.standing_for(twin); is_loaded(standing)) {
      if (standing == holder_of(file_.origin.text.sha256) || standing->origin.text == file_.origin.text) {
        return Decision{Kind::kRepacked, *standing};
      }
      if (shares_rows_with(*standing)) return as_resend_of(*standing);
    }
    if (const auto fault = holding_a_loaded_file()) return *fault;

    const std::vector<const KnownFile*> earlier = loaded_from_its_path();
    for (const KnownFile* other : earlier) {
      const Text text = text_of(*other);
      if (text.size > 0 && text.size < file_.origin.text.size && ask({About::kStart, other->hash, text})) {
        return Decision{Kind::kGrown, *other};
      }
    }
    if (pipeline_.resend != Resend::kAppend) {
      for (const KnownFile* other : earlier) {
        if (shares_rows_with(*other)) return as_resend_of(*other);
      }
    }
    if (const auto fault = holding_a_loaded_member()) return *fault;
    return Decision{Kind::kNew, earlier.empty() ? std::nullopt : std::optional(*earlier[0])};
  }

  std::vector<const KnownFile*> loaded_from_its_path() {
    std::vector<const KnownFile*> files;
    if (file_.has_offsets) return files;
    const auto add = [&](const KnownFile* file) {
      file = known_.standing_for(file);
      if (is_loaded(file) && std::ranges::count(files, file) == 0) files.push_back(file);
    };
    const std::string fact = path_fact(pipeline_.name, file_.origin.path);
    if (const KnownFile* last = known_.file_named_by(fact)) {
      // Two directories may each have a file of one name. But one that is gone was moved, or was there for one run.
      const std::string directory = known_.fact(fact).substr(last->hash.size() + 1);
      if (directory == file_.directory || !ask({About::kDirectory, last->hash, {}, directory})) add(last);
    }
    for (const Earlier& earlier : file_.follows) add(known_.file(earlier.hash));
    add(known_.file_named_by(follower_fact(file_.hash)));
    return files;
  }

  Text text_of(const KnownFile& other) const {
    const auto in_audit_db = std::ranges::find(file_.follows, other.hash, &Earlier::hash);
    if (!other.origin.text.sha256.empty() || in_audit_db == file_.follows.end()) return other.origin.text;
    return {other.hash, in_audit_db->size};
  }

  Outcome as_resend_of(const KnownFile& other) const {
    const bool is_requested = file_.cause == Cause::kRequested;
    if (!is_requested && file_.position < other.entry.position) return Decision{Kind::kSuperseded, other};
    if (pipeline_.resend == Resend::kReplace) return Decision{Kind::kResent, other};
    if (pipeline_.resend == Resend::kAppend) return Decision{Kind::kNew, other};
    return DataFault{
        .problem = fmt::format("it repeats rows of {}, the File last loaded from this path", other.describe()),
        .remedy =
            "If it corrects that File, set resend: replace, which takes that File's rows out as these go in. If "
            "the rows are meant to be there twice, set resend: append"};
  }

  std::optional<DataFault> holding_a_loaded_file() {
    for (const Piece& input : file_.merged) {
      const KnownFile* same = holder_of(input.sha256);
      const KnownFile* standing = known_.standing_for(same);
      const KnownFile* namesake = known_.standing_for(known_.file_named_by(path_fact(pipeline_.name, input.name)));
      const KnownFile* loaded = is_loaded(standing) && standing->entry.row_count > 0 ? standing
                                : is_loaded(namesake) && shares_rows_with(*namesake) ? namesake
                                                                                     : nullptr;
      if (!loaded) continue;
      return DataFault{
          .problem = fmt::format("it was compacted from Files, and the rows of one are already in the table: {}",
                                 loaded->describe()),
          .remedy =
              "Add `--audit-db-url URL --repack NAME` to the `filedge compact` command that made it, which replaces "
              "it with a batch of its other lines; then `filedge dismiss` this one"};
    }
    return std::nullopt;
  }

  // A member with only a header may well be in every archive.
  std::optional<DataFault> holding_a_loaded_member() {
    for (const Piece& member : file_.members) {
      const KnownFile* holder = known_.standing_for(holder_of(member.sha256));
      if (!is_loaded(holder) || !shares_rows_with(*holder)) continue;
      return DataFault{.problem = fmt::format("its member {} has loaded before, in {}, and others have not",
                                              quote(member.name), holder->describe()),
                       .remedy = "Have the new members sent by themselves, or take that File out with `filedge undo`"};
    }
    return std::nullopt;
  }

  DataFault read_differently(const KnownFile& twin) const {
    return {.problem = fmt::format("{}, from another sheet or other columns: {} ({}). A table takes a File only once",
                                   kReadDifferently, quote(twin.origin.pipeline), printable(twin.origin.config)),
            .remedy = "Load it into a table of its own. If the rows are there as they should be, `filedge dismiss` it"};
  }

  const Delivery& file_;
  const pipeline::Pipeline& pipeline_;
  const Known& known_;
  const Answers& answers_;
  const KnownFile* own_;
  std::optional<Question> open_question_;
};

}  // namespace

Outcome decide(const Delivery& file, const pipeline::Pipeline& pipeline, const Known& known, const Answers& answers) {
  return Decider(file, pipeline, known, answers).decide();
}

KnownFile entry_after(const Delivery& file, const Decision& decision) {
  KnownFile after{file.hash, {.generation = file.generation, .position = file.position}, file.origin};
  if (decision.kind == Kind::kSuperseded) after.entry.state = State::kSuperseded;
  if (decision.kind == Kind::kDuplicate) {
    after.entry.state = State::kDuplicate;
    after.rows_in = decision.other->hash;
  }
  return after;
}

Facts facts_after(const Delivery& file, const Decision& decision, const pipeline::Pipeline& pipeline) {
  Facts facts;
  if (decision.kind == Kind::kDuplicate) return facts;
  if (file.is_packed() || decision.kind == Kind::kRepacked)
    facts[text_fact(file.origin.text.sha256, file.partition)] = file.hash;
  if (pipeline.write_mode != WriteMode::kAppend || !decision.writes_rows()) return facts;
  for (const Piece& member : file.members) facts[text_fact(member.sha256, file.partition)] = file.hash;
  if (!file.has_offsets && decision.kind != Kind::kReloaded) {
    facts[path_fact(pipeline.name, file.origin.path)] = file.hash + " " + file.directory;
    for (const Earlier& earlier : file.follows) {
      if (!earlier.was_committed) facts[follower_fact(earlier.hash)] = file.hash;
    }
  }
  return facts;
}

}  // namespace filedge::delivery
