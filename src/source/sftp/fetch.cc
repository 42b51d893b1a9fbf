#include "source/sftp/fetch.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/crash_point.h"
#include "base/log.h"
#include "base/retry.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"
#include "format/manifest/file_names.h"
#include "format/manifest/writer.h"
#include "ingest/pipeline/file_names.h"
#include "source/landing/fetch_lock.h"
#include "source/landing/outbox.h"
#include "source/sftp/state.h"

namespace filedge::sftp {
namespace {

using Stage = Known::Stage;

// So many land together, unless they are large.
constexpr size_t kMostFilesAtOnce = 100;
constexpr uint64_t kEnoughBytes = 64 << 20;
// The server's clock may be behind ours, so a file must also look the same for this long by ours.
constexpr int64_t kSecondsBetweenLooks = 2;
// With a version, a manifest's suffix and staging's, it still fits any file system.
constexpr size_t kLongestName = 200;

std::string local_name(const RemoteFile& file) { return printable(file.name); }

landing::FileName split_name(const std::string& name) {
  const size_t dot = std::min(name.find('.'), name.size());
  return {name.substr(0, dot), name.substr(dot)};
}

class Fetcher {
 public:
  Fetcher(const Source& source, Report& report)
      : source_(source),
        report_(report),
        credentials_(read_credentials(source)),
        lock_(landing::lock_state(source)),
        outbox_(source, landing::Folder(source.watched_directory), {.patience_seconds = source.retry_seconds}),
        state_(read_state(source)) {}

  void run() {
    with_retries(source_.retry_seconds, [&] {
      report_.unfinished.clear();
      finish_interrupted();
      batch_.clear();
      batch_bytes_ = 0;
      latest_versions_.reset();
      Server server(source_, credentials_);
      if (source_.after == Source::After::kMove) prepare_moving(server);
      fetch_from(server);
    });
  }

 private:
  // A file that is neither here nor staged is still on the server, and is fetched again.
  void finish_interrupted() {
    for (auto& entry : state_) {
      Known& known = entry.second;
      if (known.stage != Stage::kLanding) continue;
      log::info("fetch.recovering", "finishing an interrupted run's " + known.landed_as);
      auto [has_landed, parcel] = outbox_.recover(split_name(known.landed_as), known.sha256);
      if (has_landed || parcel) {
        outbox_.send_again(parcel, [&] { settle({entry.first}); });
      } else {
        known.stage = Stage::kSeen;
      }
    }
    outbox_.staging().sweep([](const std::string& /*name*/) { return true; });
  }

  void prepare_moving(Server& server) const {
    server.make_folder(source_.move_to);
    if (server.real_path(source_.move_to) == server.real_path(source_.path))
      source_.entry.at("after").fail("move needs another folder than path.");
  }

  void fetch_from(Server& server) {
    std::vector<RemoteFile> files = look(server);
    const auto needs_second_look = [&](const RemoteFile& file) {
      return state_.at(local_name(file)).stage == Stage::kSeen && is_old_enough(file) && !has_stood_still(file);
    };
    if (std::ranges::any_of(files, needs_second_look)) {
      sleep_unless_stopped(static_cast<double>(seconds_between_looks()));
      files = look(server);
    }
    for (const RemoteFile& file : files) {
      try {
        if (state_.at(local_name(file)).stage == Stage::kLanded) {
          clear_away(server, file);
        } else if (!is_old_enough(file) || !has_stood_still(file) || !download(server, file)) {
          report_.unfinished.push_back(local_name(file));
        }
      } catch (const Refused& refusal) {
        report_.errors.emplace_back(refusal.what());
      }
      if (batch_.size() >= kMostFilesAtOnce || batch_bytes_ >= kEnoughBytes) land_batch(server);
    }
    land_batch(server);
    save();
  }

  // The files to consider, oldest first. The state then has just these.
  std::vector<RemoteFile> look(Server& server) {
    report_.errors.clear();
    std::vector<RemoteFile> files = server.list(source_.path, [&](const std::string& name) { return is_wanted(name); });
    std::ranges::sort(files, natural_less, &RemoteFile::name);
    files.erase(std::ranges::unique(files, {}, local_name).begin(), files.end());
    std::ranges::stable_sort(files, {}, [](const RemoteFile& file) { return file.version.modified; });
    State now;
    for (const RemoteFile& file : files) {
      const auto known = state_.find(local_name(file));
      const bool is_as_before = known != state_.end() && known->second.version == file.version;
      now[local_name(file)] = is_as_before ? known->second : Known{.version = file.version, .seen_at = now_micros()};
    }
    state_ = std::move(now);
    return files;
  }

  bool is_wanted(const std::string& name) {
    if (::fnmatch(source_.pattern.c_str(), name.c_str(), 0) != 0) return false;
    const bool is_a_path = name.find_first_of(std::string_view("/\0", 2)) != std::string::npos;
    if (!is_a_path && manifest::is_never_a_file(name)) return false;
    if (!is_a_path && printable(name).size() <= kLongestName) return true;
    report_.errors.push_back(
        fmt::format("{} is not fetched: {}. Have it renamed, or narrow pattern", quote(name),
                    is_a_path ? "the server gives a path as its name" : "its name has over 200 bytes"));
    return false;
  }

  int64_t seconds_between_looks() const { return std::min(kSecondsBetweenLooks, source_.settle_seconds); }
  bool has_stood_still(const RemoteFile& file) const {
    return now_micros() - state_.at(local_name(file)).seen_at >= seconds_between_looks() * kMicrosPerSecond;
  }
  // By the server's clock, or by ours if that one is ahead.
  bool is_old_enough(const RemoteFile& file) const {
    const int64_t since = std::min(file.version.modified * kMicrosPerSecond, state_.at(local_name(file)).seen_at);
    return now_micros() - since >= source_.settle_seconds * kMicrosPerSecond;
  }

  // False if it changed meanwhile.
  bool download(Server& server, const RemoteFile& file) {
    const std::string path = join_path(source_.path, file.name);
    const int64_t started_at = now_micros();
    if (server.find(path) != file.version) return false;
    landing::FileWriter data = outbox_.staging().begin(".download", {});
    server.read(path, [&](std::string_view bytes) {
      data.buffer() += bytes;
      data.flush_if_full();
      crash_point("sftp.downloading");
    });
    if (data.size() != file.version.size || server.find(path) != file.version) return false;

    const std::string name = free_name(local_name(file));
    const Json range = {{"url", source_.shown_url()},
                        {"name", local_name(file)},
                        {"size", file.version.size},
                        {"modified", format_timestamp(file.version.modified * kMicrosPerSecond)}};
    batch_.emplace_back(file, outbox_.staging().finish(split_name(name), data, [&](const std::string& hash) {
      return manifest::write({.source_type = source_.type,
                              .source_name = source_.name,
                              .producer = source_.producer,
                              .run_id = report_.run_id,
                              .input_name = local_name(file),
                              .started_at = started_at,
                              .finished_at = now_micros(),
                              .input_facets = {{"_sourceRange", range}},
                              .file_name = name,
                              .content_hash = hash});
    }));
    batch_bytes_ += file.version.size;
    return true;
  }

  // After the latest version that is in the Watched Directory, so that the versions load in their order.
  std::string free_name(const std::string& name) {
    if (!latest_versions_) {
      std::map<std::string, int64_t> versions;
      for (std::string taken : outbox_.watched().names_starting_with("")) {
        if (taken.ends_with(manifest::kSuffix)) taken.resize(taken.size() - manifest::kSuffix.size());
        int64_t& latest = versions[std::string(pipeline::without_version(taken))];
        latest = std::max(latest, pipeline::version_of(taken));
      }
      latest_versions_ = std::move(versions);
    }
    const std::string plain(pipeline::without_version(name));
    return pipeline::versioned_name(plain, ++(*latest_versions_)[plain]);
  }

  void land_batch(Server& server) {
    if (batch_.empty()) return;
    std::vector<landing::Parcel*> parcels;
    std::vector<std::string> names;
    for (auto& [file, parcel] : batch_) {
      parcels.push_back(&parcel);
      names.push_back(local_name(file));
    }
    const auto record = [&] {
      crash_point("sftp.staged");
      for (size_t i = 0; i < names.size(); ++i) {
        Known& known = state_.at(names[i]);
        std::tie(known.stage, known.landed_as, known.sha256) =
            std::tuple(Stage::kLanding, parcels[i]->name.plain(), parcels[i]->data.hash);
      }
      save();
      crash_point("sftp.intent_recorded");
    };
    outbox_.send(parcels, {record, [&] { settle(names); }});
    batch_bytes_ = 0;
    for (const auto& [file, parcel] : std::exchange(batch_, {})) {
      try {
        clear_away(server, file);
      } catch (const Refused& refusal) {
        report_.errors.emplace_back(refusal.what());
      }
    }
  }

  void settle(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      Known& known = state_.at(name);
      known.stage = Stage::kLanded;
      report_.paths.push_back(join_path(source_.watched_directory, known.landed_as));
      report_.bytes += known.version.size;
    }
    save();
    crash_point("sftp.landed");
  }

  // Only the version that has landed.
  void clear_away(Server& server, const RemoteFile& file) {
    const std::string path = join_path(source_.path, file.name);
    if (source_.after == Source::After::kLeave) return;
    std::string target = join_path(source_.move_to, file.name);
    for (int64_t version = 2; source_.after == Source::After::kMove && server.find(target); ++version)
      target = pipeline::versioned_name(join_path(source_.move_to, file.name), version);
    if (server.find(path) != file.version) return;
    if (source_.after == Source::After::kMove) {
      server.rename(path, target);
    } else {
      server.remove(path);
    }
    crash_point("sftp.cleared_away");
    state_.erase(local_name(file));
  }

  void save() {
    if (state_ != stored_) write_state(source_, state_);
    stored_ = state_;
  }

  const Source& source_;
  Report& report_;
  Credentials credentials_;
  File lock_;
  landing::Outbox outbox_;
  State state_;
  State stored_ = state_;
  std::optional<std::map<std::string, int64_t>> latest_versions_;  // by name
  std::deque<std::pair<RemoteFile, landing::Parcel>> batch_;       // downloaded, and not yet landed
  uint64_t batch_bytes_ = 0;
};

}  // namespace

void fetch(const Source& source, Report& report) { Fetcher(source, report).run(); }

}  // namespace filedge::sftp
