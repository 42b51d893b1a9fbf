// An API Source: an entry of the Sources Config. A preset only fills in these same settings.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/http/message.h"
#include "source/fetch/cursor.h"
#include "source/fetch/json_view.h"
#include "source/landing/sources.h"

namespace filedge::fetch {

using Pairs = std::vector<std::pair<std::string, std::string>>;

struct Paging {
  enum class Kind { kPage, kLink, kToken, kNone };

  Kind kind = Kind::kPage;
  int64_t size = 100;
  int64_t largest_size = 0;  // that the API allows, if that is known
  std::string size_param = "per_page";
  std::string page_param = "page";
  std::optional<int64_t> first_page;  // nothing if it may be 0 or 1
  std::string next_path;              // of the next token, or of the next URL in place of the Link header
  std::string token_param;
  std::string token_field;  // of a page's last record, in place of `next_path`
  std::string has_more_path;
  std::optional<bool> recheck;
};

struct Cursor {
  std::string field;
  std::string param;  // empty if the API cannot filter
  CursorType type = CursorType::kNumberOrTime;
};

struct ApiSource : landing::Source {
  std::string url;
  Pairs query;
  http::Headers headers;
  std::vector<std::string> secrets;  // the values that no message may show
  config::Node entry;                // for the variables in it, whose values may be secrets too
  std::string ca_file;
  std::string record_path;
  Paging paging;
  Cursor cursor;
  // What, beside its cursor value, tells a record from others. If it has none of them, all of its contents do.
  std::vector<std::string> id_fields;
  bool follows_changes = false;  // without id_fields, a record with an `id` is known by that too, once its tick is past
  std::optional<int64_t> lookback_seconds;
  std::optional<int64_t> retention_days;  // after which the API forgets a record
  // The listing is read once with each of these added to the query, for an API that has no way to ask for all.
  std::vector<Pairs> parts = {Pairs()};
  Pairs range_details;  // what a preset adds to _sourceRange
  double retry_seconds = 60;
  double rate_limit_seconds = 900;

  std::string without_secrets(std::string text) const;
  std::string shown_url() const { return without_secrets(http::display_url(url)); }
};

// Without an id, two equal records may well be two.
bool has_id(const ApiSource& source, JsonView record);

enum class Secrets { kResolve, kLeaveOut };

// Throws ConfigError.
ApiSource parse_api_source(const config::Node& entry, Secrets secrets);

}  // namespace filedge::fetch
