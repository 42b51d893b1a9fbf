#include "ingest/report/routes.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "ingest/audit/metrics.h"
#include "ingest/report/documents.h"
#include "ingest/report/page.h"

namespace filedge::report {
namespace {

constexpr const char* kJson = "application/json";
constexpr int64_t kMostFilesPerAnswer = 500;
constexpr int64_t kMostIgnoredFiles = 10;
constexpr size_t kLongestSearch = 1000;

class BadRequest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

Response refusal(int status, const std::string& message) {
  return {status, "text/plain; charset=utf-8", printable_lines(message) + "\n"};
}

std::optional<std::string> text_in(const Request& request, const std::string& name) {
  const auto found = request.parameters.find(name);
  return found == request.parameters.end() ? std::nullopt : std::optional(storable(found->second));
}

int64_t number_in(const Request& request, const std::string& name, int64_t fallback) {
  const auto text = text_in(request, name);
  if (!text) return fallback;
  const int64_t number = number_from(*text).value_or(-1);
  if (number < 0) throw BadRequest(name + " must be a whole number.");
  return number;
}

bool is_address(const std::string& host) {
  in6_addr parsed{};
  if (host.starts_with('[') && host.ends_with(']')) {
    return ::inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &parsed) == 1;
  }
  return ::inet_pton(AF_INET, host.c_str(), &parsed) == 1;
}

std::string without_port(const std::string& host) {
  const size_t colon = host.find_last_not_of("0123456789");
  return ascii_lower(colon != std::string::npos && host[colon] == ':' ? host.substr(0, colon) : host);
}

}  // namespace

std::string Routes::Costly::get(const std::function<std::string()>& make) {
  const std::scoped_lock lock(mutex_);
  if (const double start = steady_seconds(); start >= good_until_) {
    body_ = make();
    // Most of a long wait may have been for a lock.
    const double end = steady_seconds();
    good_until_ = end + std::min(10 * (end - start), 60.0);
  }
  return body_;
}

Routes::Routes(Opener open, Settings settings, const Listening& listening)
    : open_(std::move(open)), settings_(std::move(settings)), host_names_{"localhost", ascii_lower(listening.host)} {
  for (const std::string& host : listening.allowed_hosts) host_names_.push_back(without_port(host));
}

// Another site can point a name of its own at this machine, and then read our answers as its own. It cannot do that
// with an address. The port is no part of it, and differs behind a tunnel.
bool Routes::allows(const std::string& host) const {
  const std::string name = without_port(host);
  return !name.empty() && (is_address(name) || std::ranges::count(host_names_, name) > 0);
}

Response Routes::answer(const Request& request) {
  if (!allows(request.host)) {
    return refusal(403, "This server does not answer to the name " + quote(without_port(request.host)) +
                            ". If it should, start it with --allow-host NAME.");
  }
  if (request.method != "GET" && request.method != "HEAD") return refusal(405, "This site is read-only.");
  try {
    return route(request);
  } catch (const BadRequest& error) {
    return refusal(400, error.what());
  } catch (const std::exception& error) {
    return refusal(503, error.what());
  }
}

Response Routes::route(const Request& request) {
  if (request.path == "/") return {200, "text/html; charset=utf-8", page_html()};
  if (request.path == "/data/files") return list_files(request);
  if (request.path == "/data/file") return show_file(request);
  if (request.path == "/data/overview") {
    return {200, kJson, overview_.get([&] { return dump_json(overview_json(*open_(), settings_)); })};
  }
  if (request.path == "/data/attention") {
    return {200, kJson, attention_.get([&] { return dump_json(attention_json(*open_(), settings_)); })};
  }
  if (request.path == "/metrics") {
    const auto make = [&] {
      const auto database = open_();
      // No series at all would leave every alert silent.
      if (!database->exists()) throw Unavailable("There is no Audit DB yet, or its URL is wrong.");
      Metrics metrics;
      audit::add_metrics(*database, settings_.pipeline, metrics);
      return metrics.text();
    };
    return {200, Metrics::kContentType, metrics_.get(make)};
  }
  return refusal(404, "There is no such page.");
}

// A request can narrow what the server shows, but not widen it.
audit::PipelineFilter Routes::pipeline_for(const Request& request) const {
  return settings_.pipeline ? settings_.pipeline : text_in(request, "pipeline");
}

Response Routes::list_files(const Request& request) const {
  audit::Search search{.text = text_in(request, "text").value_or(""),
                       .skip = number_in(request, "skip", 0),
                       .limit = std::min(number_in(request, "limit", kMostFilesPerAnswer), kMostFilesPerAnswer)};
  if (search.text.size() > kLongestSearch) throw BadRequest("The search is too long.");
  if (const auto word = text_in(request, "standing")) {
    search.standing = audit::parse_standing(*word);
    if (!search.standing) throw BadRequest("There is no standing " + quote(*word) + ".");
  }
  const auto database = open_();
  const audit::Matches matches = audit::Browser(*database, pipeline_for(request)).search(search);
  Json files = Json::array();
  const FileDocuments documents(*database, settings_);
  for (const audit::Listed& file : matches.files) files.push_back(documents.summary(file));
  const Json ignored = search.text.empty()
                           ? Json::array()
                           : ignored_json(*database, pipeline_for(request), search.text, kMostIgnoredFiles);
  return {200, kJson, dump_json({{"total", matches.total}, {"files", std::move(files)}, {"ignored", ignored}})};
}

Response Routes::show_file(const Request& request) const {
  const auto database = open_();
  const auto file = audit::Browser(*database, pipeline_for(request)).find(text_in(request, "hash").value_or(""));
  if (!file) return {200, kJson, "null"};
  FileDocuments documents(*database, settings_);
  Json document = documents.summary(*file);
  document.update(documents.detail(*file, audit::history(*database, file->details.record)));
  return {200, kJson, dump_json(document)};
}

}  // namespace filedge::report
