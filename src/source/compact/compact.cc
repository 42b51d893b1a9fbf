#include "source/compact/compact.h"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "base/crash_point.h"
#include "base/log.h"
#include "base/stop.h"
#include "base/text.h"
#include "source/compact/candidates.h"
#include "source/compact/output.h"
#include "source/compact/python_list.h"
#include "source/compact/removal.h"
#include "source/compact/repack.h"
#include "source/compact/resends.h"
#include "store/store.h"

namespace filedge::compact {
namespace {

struct Taken {
  std::string name;
  AsRead read;
};

class Compaction {
 public:
  Compaction(const Request& request, CompactReport& report)
      : request_(request),
        report_(report),
        output_(request, report),
        python_list_(read_python_list(request.output)),
        loaded_(request),
        resends_(request, output_.journal(), loaded_) {}

  void compact_all() {
    if (request_.audit == nullptr) output_.journal().refuse_if_audit_db_is_needed();
    output_.finish_interrupted_batches();
    if (!request_.repack.empty()) return repack(request_, loaded_, output_, report_);
    for (const store::Entry& entry : list_candidates(request_)) {
      throw_if_stop_requested();
      // What a File repeats of one of its name is found from the journal.
      if (batch_ && batch_->contents().holds_name(entry.name)) close_batch();
      if (const auto file = examine(entry)) take(*file);
    }
    close_batch();
  }

 private:
  // Nothing for a file that is not to go into a batch.
  std::optional<InputFile> examine(const store::Entry& entry) {
    try {
      if (is_in_python_list(entry)) return std::nullopt;
      // A listing does not say which version of an object there is to delete.
      const bool needs_version = request_.delete_source && store::is_remote(request_.source);
      if (!needs_version && output_.journal().holds_unchanged(entry.name, entry.stamp.to_string())) {
        const std::string sidecar = path_of(entry.name) + std::string(manifest::kSuffix);
        pass_over({entry.name,
                   {{entry.stamp}, request_.delete_source ? store::store_of(sidecar).find(sidecar) : std::nullopt}});
        return std::nullopt;
      }
      if (store::writers_of(path_of(entry.name)) == store::Writers::kSome)
        throw store::FileChanged("it is still being written");
      InputFile file(request_.source, entry.name);
      if (is_compacted(file) || is_with_the_loader(file)) return std::nullopt;
      file.check(parser_);
      file.skip_records(resends_.old_record_count(file));
      if (file.record_count() > 0 || file.skipped_records() == 0) return file;
      pass_over({file.name(), file.as_read()});
    } catch (const store::FileChanged& change) {
      put_off(entry.name, change.what());
    } catch (const DataError& error) {
      fail(entry.name, error.what());
    } catch (const FileError& error) {
      if (error.error_number() != EACCES) throw;
      fail(entry.name, error.what());
    }
    return std::nullopt;
  }

  // Python Filedge kept no hashes, so nothing proves that such a file is safe to delete, or that it is new.
  bool is_in_python_list(const store::Entry& entry) {
    auto found = python_list_.find(entry.name);
    if (found == python_list_.end()) found = python_list_.find(unpacked_name(entry.name));
    if (found == python_list_.end()) return false;
    if (entry.stamp.modified_nanos / 1000 > found->second) {
      throw DataError({.problem = "Python Filedge compacted a File of this name, but this one was written since",
                       .remedy = "Send only its new lines, under a new name, and delete it"});
    }
    ++report_.already_compacted;
    return true;
  }

  bool is_compacted(const InputFile& file) {
    Taken taken{file.name(), file.as_read()};
    const bool has_landed = output_.journal().contents().holds(file);
    if (!has_landed && (!batch_ || !batch_->contents().holds(file))) return false;
    if (may_hold_other_offsets(file)) {
      fail(file.name(),
           "it has the bytes of another File, but may be of other offsets. If it is a copy, delete it; if "
           "not, have its producer put the offset in each record.");
    } else if (has_landed) {
      pass_over(taken);
    } else {
      ++report_.already_compacted;
      taken_.push_back(std::move(taken));
    }
    return true;
  }

  bool may_hold_other_offsets(const InputFile& file) {
    return file.has_offsets() && !file.stands_for_a_range_alone() &&
           !output_.journal().contents().holds_name(file.name());
  }

  // Only a File that is waiting for its first attempt is surely not in the table, and not known to be bad.
  bool is_with_the_loader(const InputFile& file) {
    if (file.stands_for_a_range_alone()) return false;
    std::vector<std::string> hashes = {file.hash()};
    if (file.text_hash() != file.hash()) hashes.push_back(file.text_hash());
    const std::optional<audit::Record> record = loaded_.find(hashes);
    if (!record) return false;
    output_.journal().note_audit_db_is_needed();
    if (record->state == audit::State::kCommitted) {
      ++report_.already_loaded;
    } else {
      put_off(file.name(), fmt::format("a run has tried it, and has it as {}; let `filedge run` finish with it",
                                       to_string(record->state)));
    }
    return true;
  }

  void take(const InputFile& file) {
    if (!add_to_batch(file)) {
      close_batch();
      if (!add_to_batch(file))
        return fail(file.name(), "its manifest is too large to go into another. Load it by itself.");
    }
    taken_.push_back({file.name(), file.as_read()});
    if (batch_->size() >= request_.max_files) close_batch();
  }

  bool add_to_batch(const InputFile& file) {
    if (!batch_) batch_ = output_.begin_batch();
    try {
      return batch_->add(file);
    } catch (const store::FileChanged& change) {
      throw Unavailable(fmt::format("stopped at {}, because {}. Run again.", quote(file.name()), change.what()));
    }
  }

  void close_batch() {
    if (!batch_ || batch_->size() == 0) return;
    output_.deliver(*batch_);
    batch_.reset();
    for (const Taken& taken : std::exchange(taken_, {})) delete_if_asked(taken);
  }

  void pass_over(const Taken& taken) {
    ++report_.already_compacted;
    delete_if_asked(taken);
  }

  void delete_if_asked(const Taken& taken) {
    if (!request_.delete_source || !remove_as_read(path_of(taken.name), taken.read)) return;
    ++report_.deleted;
    crash_point("compact.input_deleted");
  }

  std::string path_of(const std::string& name) const { return join_path(request_.source, name); }

  void put_off(const std::string& name, const std::string& reason) {
    ++report_.put_off;
    log::warning("compact.file", fmt::format("{}: left out for now, because {}.", printable(name), reason),
                 {{"path", path_of(name)}});
  }

  void fail(const std::string& name, const std::string& problem) {
    log::error("compact.file", report_.failures.emplace_back(printable(name) + ": " + problem),
               {{"path", path_of(name)}});
  }

  const Request& request_;
  CompactReport& report_;
  Output output_;
  std::unordered_map<std::string, int64_t> python_list_;
  Loaded loaded_;
  Resends resends_;
  format::JsonParser parser_;
  std::unique_ptr<Batch> batch_;
  std::vector<Taken> taken_;  // the files whose lines `batch_` holds, copies included
};

}  // namespace

void compact(const Request& request, CompactReport& report) {
  if (store::canonical_location(request.source) == store::canonical_location(request.output)) {
    throw ConfigError("--output must differ from --watched-dir, or a run would load each line twice.");
  }
  Compaction(request, report).compact_all();
}

}  // namespace filedge::compact
