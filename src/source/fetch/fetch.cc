#include "source/fetch/fetch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/crash_point.h"
#include "base/log.h"
#include "base/retry.h"
#include "base/text.h"
#include "base/time.h"
#include "format/manifest/writer.h"
#include "source/fetch/collect.h"
#include "source/fetch/file_names.h"
#include "source/fetch/take_over.h"
#include "source/landing/fetch_lock.h"
#include "source/landing/outbox.h"
#include "store/store.h"

namespace filedge::fetch {
namespace {

Json source_range(const ApiSource& source, const Position& from, const Position& to) {
  Json range = {{"cursor_param", source.cursor.param.empty() ? Json() : Json(source.cursor.param)},
                {"cursor_field", source.cursor.field},
                {"from", json_or_null(from.cursor)},
                {"to", json_or_null(to.cursor)}};
  for (const auto& [key, value] : source.range_details) range[key] = source.without_secrets(value);
  return range;
}

void refuse_if_records_expired(const ApiSource& source, const Position& position) {
  const std::optional<int64_t> time = source.retention_days ? time_of(source, position) : std::nullopt;
  if (!time) return;
  const int64_t days = source.retention_days.value();
  const int64_t read_until = std::max(*time, position.read_until.value_or(*time));
  if (now_micros() - read_until <= days * kMicrosPerDay) return;
  throw ConfigError(fmt::format(
      R"(the API keeps these records for {} days, and the cursor has stood since {}, so some may be gone for good. To )"
      R"(go on with those that are left, replace '{}' with {{"cursor": null}}.)",
      days, format_timestamp(read_until).substr(0, kDateChars), printable(state_path(source))));
}

class Fetcher {
 public:
  Fetcher(const ApiSource& source, FetchReport& report)
      : source_(source),
        report_(report),
        lock_(landing::lock_state(source)),
        outbox_(source, landing::Folder(source.watched_directory), {.patience_seconds = source.retry_seconds}) {}

  void resume() {
    State state = read_state(source_);
    position_ = state.position;
    if (state.origin != State::Origin::kOurs) {
      position_ = with_retries(source_.retry_seconds, [&] { return take_over(source_, state, outbox_.watched()); });
    }
    report_.cursor = position_.cursor;
    if (state.intent) {
      finish(*state.intent);
    } else if (!state.is_as_stored && (position_.cursor || state.origin == State::Origin::kOurs)) {
      // Also, the Files that a position was taken over from may be gone by the next run.
      write_state(source_, position_);
    }
    ::unlink(pending_path(source_).c_str());
    outbox_.staging().sweep([](const std::string& /*name*/) { return true; });
  }

  void fetch_new_records(const OnProgress& on_progress) {
    refuse_if_records_expired(source_, position_);
    const int64_t started_at = now_micros();
    landing::FileWriter data = outbox_.staging().begin("data", {.gzip = source_.gzip});
    Api api(source_);
    Collected collected = collect(source_, api, position_, data, on_progress);
    if (collected.record_count == 0) return note_quiet_until(started_at);
    if (const auto time = time_of(source_, collected.position)) {
      collected.position.read_until = std::min(*time, started_at);
    }

    const int64_t finished_at = now_micros();
    const landing::FileName name =
        file_name(source_, position_.cursor, collected.position.cursor, format_timestamp(finished_at));
    landing::Parcel parcel = outbox_.staging().finish(name, data, [&](const std::string& hash) {
      return manifest::write({.source_type = source_.type,
                              .source_name = source_.name,
                              .producer = source_.producer,
                              .run_id = report_.run_id,
                              .input_name = source_.name,
                              .started_at = started_at,
                              .finished_at = finished_at,
                              .record_count = collected.record_count,
                              .input_facets = {{"_sourceRange", source_range(source_, position_, collected.position)}},
                              .file_name = name.plain(),
                              .content_hash = hash});
    });
    Intent intent{name, parcel.data.hash, collected.record_count, parcel.sidecar_text, std::move(collected.position)};
    const auto record = [&] {
      crash_point("fetch.staged");
      keep_copy(parcel.data);
      crash_point("fetch.copy_kept");
      write_state(source_, position_, &intent);
      crash_point("fetch.intent_recorded");
    };
    outbox_.send(std::array{&parcel}, {record, [&] { settle(intent); }});
  }

 private:
  // So that a source which is only quiet is not taken for one that was neglected.
  void note_quiet_until(int64_t time) {
    if (!source_.retention_days || !position_.cursor) return;
    position_.read_until = time;
    write_state(source_, position_);
  }

  // Without it, a File that is in neither staging nor the Watched Directory might be lost, or loaded and archived.
  void keep_copy(const landing::StagedFile& data) {
    const File copy = File::open(pending_path(source_), O_WRONLY | O_CREAT | O_TRUNC);
    data.contents.file().for_each_chunk([&](std::string_view chunk) { copy.write(chunk); });
    copy.sync();
    sync_folder(source_.state_dir);
  }

  void finish(const Intent& intent) {
    log::info("fetch.recovering", "finishing an interrupted run's " + printable(intent.name.plain()));
    auto [has_landed, parcel] = outbox_.recover(intent.name, intent.hash, [&] {
      landing::FileWriter data = outbox_.staging().begin("data", {});
      if (const auto copy = File::open_if_exists(pending_path(source_))) data.append(*copy);
      return outbox_.staging().finish(intent.name, data, [&](const std::string& /*hash*/) { return intent.sidecar; });
    });
    if (!has_landed && !parcel) {
      throw ConfigError(fmt::format(
          R"(an interrupted run was landing '{}', whose copy '{}' is missing or damaged. If that File was loaded, put )"
          R"(it back in the Watched Directory. If not, take "intent" out of '{}' to fetch its records again.)",
          printable(intent.name.plain()), printable(pending_path(source_)), printable(state_path(source_))));
    }
    outbox_.send_again(parcel, [&] { settle(intent); });
  }

  void settle(const Intent& intent) {
    report_.files.push_back({join_path(source_.watched_directory, intent.name.plain()), intent.record_count,
                             position_.cursor, intent.position.cursor});
    position_ = intent.position;
    write_state(source_, position_);
    report_.cursor = position_.cursor;
    crash_point("fetch.position_recorded");
    ::unlink(pending_path(source_).c_str());
  }

  const ApiSource& source_;
  FetchReport& report_;
  File lock_;
  landing::Outbox outbox_;
  Position position_;
};

}  // namespace

std::optional<std::string> cursor_to_go_on_from(const ApiSource& source) {
  const State state = read_state(source);
  Position position = state.intent ? state.intent->position : state.position;
  const std::string& watched = source.watched_directory;
  if (state.origin != State::Origin::kOurs && !store::is_remote(watched) && path_exists(watched)) {
    position = take_over(source, state, landing::Folder(watched));
  }
  refuse_if_records_expired(source, position);
  return position.cursor;
}

void fetch(const ApiSource& source, FetchReport& report, const OnProgress& on_progress) {
  Fetcher run(source, report);
  run.resume();
  run.fetch_new_records(on_progress);
}

}  // namespace filedge::fetch
