#include "source/compact/repack.h"

#include <fmt/format.h>

#include "base/text.h"
#include "source/compact/removal.h"

namespace filedge::compact {
namespace {

std::vector<std::string> hashes_in(const Json& origin) {
  auto hashes = origin.value("within", std::vector<std::string>());
  hashes.push_back(origin.at("content_sha256").get<std::string>());
  if (origin.contains("text_sha256")) hashes.push_back(origin.at("text_sha256").get<std::string>());
  return hashes;
}

// Returns how many Files it left out. A File with several ranges is listed once for each, one after the other.
int64_t leave_out_loaded(InputFile& batch, const Loaded& loaded) {
  Json kept = Json::array();
  Json last_origin;
  std::vector<bool> keeps;
  bool is_loaded = false;
  int64_t left_out = 0;
  const Json root = Json::parse(batch.manifest() != nullptr ? batch.manifest()->payload : "{}");
  for (const Json& input : root.at("inputs")) {
    const Json& origin = input.at("facets").at("_filedgeInput");
    if (origin != last_origin) {
      const auto count = origin.at("record_count").get<size_t>();
      const auto record = count > 0 ? loaded.find(hashes_in(origin)) : std::nullopt;
      is_loaded = record && record->state == audit::State::kCommitted;
      left_out += is_loaded ? 1 : 0;
      if (count > batch.record_count() - keeps.size()) break;
      keeps.insert(keeps.end(), count, !is_loaded);
      last_origin = origin;
    }
    if (!is_loaded) kept.push_back(input);
  }
  if (std::ssize(keeps) != batch.record_count()) {
    throw DataError({.problem = "its manifest does not say which File each line came from"});
  }
  batch.keep_only(std::move(keeps), std::move(kept));
  return left_out;
}

void land_the_rest(InputFile& old, const Request& request, const Loaded& loaded, Output& output,
                   CompactReport& report) {
  // Whichever pipeline has it would get those lines twice.
  if (!request.audit->records("content_hash = $1 AND state IN ('COMMITTED', 'PROCESSING')", {old.hash()}).empty()) {
    throw DataError({.problem = "a run has loaded it, or is at it"});
  }
  format::JsonParser parser;
  old.check(parser);
  const int64_t left_out = leave_out_loaded(old, loaded);
  if (output.journal().contents().holds(old.identity())) return;
  if (left_out == 0) throw DataError({.problem = "the Audit DB has none of its Files as loaded"});
  report.already_loaded += left_out;
  if (old.manifest_inputs().empty()) return;
  const std::unique_ptr<Batch> batch = output.begin_batch();
  if (!batch->add(old)) throw DataError({.problem = "its manifest is too large"});
  output.deliver(*batch);
}

}  // namespace

void repack(const Request& request, const Loaded& loaded, Output& output, CompactReport& report) {
  if (request.audit == nullptr || !request.audit->exists()) {
    throw ConfigError("--repack needs to know what is loaded. Give --audit-db-url.");
  }
  const std::string name = base_name(request.repack);
  const std::string path = join_path(request.output, name);
  if (!store::stamp_of(path)) throw ConfigError(fmt::format("there is no {} in --output.", quote(name)));
  try {
    InputFile old(request.output, name);
    land_the_rest(old, request, loaded, output, report);
    if (!remove_as_read(path, old.as_read())) {
      throw Unavailable(fmt::format("{} is repacked, but may still be open. Delete it.", quote(name)));
    }
  } catch (const DataError& error) {
    throw ConfigError(fmt::format("cannot repack {}: {}", quote(name), error.what()));
  } catch (const Json::exception&) {
    throw ConfigError(fmt::format("cannot repack {}: it has no manifest of `filedge compact`.", quote(name)));
  }
}

}  // namespace filedge::compact
