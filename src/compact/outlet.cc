#include "compact/outlet.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/crash_point.h"
#include "base/log.h"
#include "base/random.h"
#include "base/secret.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/time.h"
#include "store/location.h"

namespace filedge::compact {
namespace {

std::string private_temporary_folder() {
  std::string path = join_path(environment_variable("TMPDIR").value_or("/tmp"), fmt::format("filedge-{}", ::geteuid()));
  struct stat status{};
  if ((::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) || ::lstat(path.c_str(), &status) != 0) {
    throw FileError("create the folder", path, errno);
  }
  if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid()) {
    throw ConfigError(quote(path) + " is not a folder of this user's. Set TMPDIR to another place.");
  }
  return path;
}

land::Source place_for(const std::string& output) {
  const bool is_remote = store::is_remote(output);
  const std::string work = is_remote ? private_temporary_folder() : join_path(output, ".filedge/staging");
  const std::string suffix = is_remote ? "-" + sha256_hex(store::canonical_location(output)).substr(0, 12) : "";
  return {.name = "compact" + suffix, .staging_dir = work, .watched_directory = output, .state_dir = work};
}

// YYYYMMDDTHHMMSSffffff
std::string stamp_of_now() {
  std::string stamp = format_timestamp(now_micros());
  stamp.resize(stamp.find('+'));
  std::erase_if(stamp, [](char c) { return c == '-' || c == ':' || c == '.'; });
  return stamp;
}

}  // namespace

Outlet::Outlet(const Request& request, Report& report)
    : request_(request),
      report_(report),
      run_id_(random_hex(32)),
      run_stamp_(stamp_of_now()),
      place_(place_for(request.output)),
      staging_(place_),
      landing_(place_, ""),
      journal_(request.output, staging_) {}

void Outlet::finish_interrupted_batches() {
  for (const BatchRecord& record : journal_.unsettled()) finish(record);
  staging_.sweep([](const std::string& /*name*/) { return true; });
}

void Outlet::finish(const BatchRecord& record) {
  const std::string name = quote(record.name.plain());
  log::info("compact.recovering", "finishing an interrupted run's " + name);
  if (landing_.has(record.name, record.hash)) return land_again(record, {});
  std::optional<land::Delivery> delivery = staging_.adopt(record.name, record.hash);
  if (!delivery) delivery = rebuild(record);
  if (delivery) return land_again(record, {&*delivery});

  const bool was_loaded = request_.audit != nullptr && request_.audit->exists() &&
                          !request_.audit->records("content_hash = $1 AND state = 'COMMITTED'", {record.hash}).empty();
  if (was_loaded || journal_.has_landed(record) || request_.resolution == Resolution::kLanded) {
    return journal_.mark_landed(record);
  }
  if (request_.resolution == Resolution::kRedo) return journal_.mark_dropped(record);
  throw ConfigError(fmt::format(
      "an interrupted run was landing {}, which is not in the output, and some of whose Files have changed or gone. "
      "See whether it was loaded: `filedge lineage {}`. If so, add --resolve-intent landed; if not, --resolve-intent "
      "redo.",
      name, record.hash));
}

std::optional<land::Delivery> Outlet::rebuild(const BatchRecord& record) {
  read::JsonParser parser;
  Batch batch(record.name, staging_);
  try {
    for (const RecordedInput& input : record.inputs) {
      InputFile file(request_.source, input.name);
      if (file.identity() != input.identity) return std::nullopt;
      file.check(parser);
      file.skip_records(input.skipped_records);
      if (!batch.add(file)) return std::nullopt;
    }
  } catch (const store::FileChanged&) {
    return std::nullopt;
  } catch (const DataError&) {
    return std::nullopt;
  }
  land::Delivery delivery = batch.finish(run_id_);
  if (delivery.data.hash != record.hash) return std::nullopt;
  return delivery;
}

std::unique_ptr<Batch> Outlet::begin_batch() {
  return std::make_unique<Batch>(land::FileName{fmt::format("{}_{:04}", run_stamp_, ++batches_begun_),
                                                request_.compress ? ".ndjson.gz" : ".ndjson"},
                                 staging_);
}

void Outlet::deliver(Batch& batch) {
  land::Delivery delivery = batch.finish(run_id_);
  const std::vector<land::Delivery*> deliveries = {&delivery};
  staging_.secure(deliveries);
  crash_point("compact.staged");
  journal_.record(batch.record(), batch.line_hashes());
  crash_point("compact.recorded");
  landing_.promote(deliveries, staging_);
  settle(batch.record());
}

void Outlet::land_again(const BatchRecord& record, const std::vector<land::Delivery*>& deliveries) {
  staging_.secure(deliveries);
  landing_.promote(deliveries, staging_);
  settle(record);
}

void Outlet::settle(const BatchRecord& record) {
  report_.batches.push_back(record.name.plain());
  report_.files_compacted += std::ssize(record.inputs);
  report_.records += record.record_count();
  journal_.mark_landed(record);
  crash_point("compact.marked_landed");
}

}  // namespace filedge::compact
