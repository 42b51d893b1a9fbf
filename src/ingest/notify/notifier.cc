#include "ingest/notify/notifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/crash_point.h"
#include "base/http/client.h"
#include "base/json.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "ingest/audit/runs.h"

namespace filedge::ingest {
namespace {

constexpr size_t kMostLines = 10;
constexpr int kSecondsForHook = 5;

// Chat programs read these as links and mentions, and a File's name is not ours to choose.
std::string as_chat_text(std::string_view text) {
  static const std::map<char, const char*> kEscapes = {
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'@', "@\u200B"}, {']', "]\u200B"}};
  std::string escaped;
  for (const char c : printable_lines(text)) escaped += kEscapes.contains(c) ? kEscapes.at(c) : std::string(1, c);
  return escaped;
}

std::string body_for(const std::string& pipeline, std::span<const audit::Notice> notices) {
  std::vector<std::string> lines;
  for (const audit::Notice& notice : notices.first(std::min(notices.size(), kMostLines)))
    lines.push_back(fmt::format("Filedge, pipeline {}: {}", pipeline, notice.text));
  if (notices.size() > lines.size()) lines.push_back(fmt::format("And {} more.", notices.size() - lines.size()));
  return dump_json({{"text", as_chat_text(join(lines, "\n"))}});
}

void warn(const std::string& trouble) {
  log::warning("pipeline.notify", "the hook was not told, and will be tried again: " + trouble);
}

}  // namespace

std::string hook_url(const pipeline::Pipeline& pipeline) {
  const auto [reference, location] = pipeline.notify_url.value();
  const std::string url(trim(is_secret_reference(reference) ? resolve_secret(reference, location) : reference));
  if (!http::origin_of(url)) throw ConfigError(location, "the hook's URL must start with https:// or http://.");
  return url;
}

bool Notifier::with_audit_db(const std::function<void(audit::Database&)>& action) const {
  try {
    audit::Database database(audit_url_, sql::Access::kWrite);
    if (!database.open_as_it_is()) return false;
    action(database);
    return true;
  } catch (const std::runtime_error& error) {
    log::write(log::Level::kDebug, "pipeline.notify", error.what());
    return false;
  }
}

bool Notifier::post(std::span<const audit::Notice> notices) const {
  std::string origin;
  try {
    const std::string url = hook_url(pipeline_);
    origin = http::origin_of(url).value();
    http::Client client({.connect_seconds = kSecondsForHook,
                         .stall_seconds = kSecondsForHook,
                         .patience_seconds = 0,
                         .retry_statuses = {},
                         .largest_body = 1 << 20,
                         .follows_redirects = false});
    const http::Response response =
        client.send({"POST", url, {{"Content-Type", "application/json"}}, body_for(pipeline_.name, notices)});
    if (!response.ok()) warn(fmt::format("{} answered {}.", origin, response.status));
    return response.ok();
  } catch (const std::runtime_error& error) {
    // The client's message has the URL's path, which is a hook's secret.
    warn(origin.empty() ? error.what() : origin + " could not be reached, or gave no answer.");
    return false;
  }
}

void Notifier::before_run() const {
  if (!pipeline_.notify_url) return;
  with_audit_db([&](audit::Database& database) {
    for (const audit::PipelineRuns& runs : audit::last_runs(database, pipeline_.name)) {
      if (runs.last && runs.last->outcome == audit::RunOutcome::kDied)
        audit::Notices(database, pipeline_.name).note_stopped_run("a run has died. " + runs.last->message);
    }
  });
}

void Notifier::after_stopped_run(const std::string& message, bool is_news) const {
  if (!pipeline_.notify_url) return;
  const std::string text = "a run has stopped: " + message;
  if (with_audit_db(
          [&](audit::Database& database) { audit::Notices(database, pipeline_.name).note_stopped_run(text); })) {
    send_news();
  } else if (is_news) {
    post(std::array{audit::Notice{.text = text}});
  }
}

bool Notifier::send_news() const {
  bool is_heard = true;
  if (!pipeline_.notify_url) return is_heard;
  with_audit_db([&](audit::Database& database) {
    audit::Notices notices(database, pipeline_.name);
    notices.note_failures_and_lateness();
    std::map<std::string, std::vector<audit::Notice>> by_kind;
    for (const audit::Notice& notice : notices.take()) by_kind[notice.kind].push_back(notice);
    for (const auto& [kind, some] : by_kind) {
      crash_point("notify.taken");
      is_heard = is_heard && post(some);
      notices.finish(some, is_heard);
    }
  });
  return is_heard;
}

}  // namespace filedge::ingest
