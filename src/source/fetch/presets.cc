#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "source/fetch/presets_internal.h"
#include "source/fetch/urls.h"

namespace filedge::fetch {
namespace {

using config::Node;

constexpr int64_t kLargestPage = 100;  // at GitHub and at Stripe

// Their objects have `created`, but they refuse it as a parameter.
constexpr std::string_view kUnfilteredStripeLists[] = {"apple_pay/domains",
                                                       "apps/secrets",
                                                       "billing/credit_balance_transactions",
                                                       "billing/credit_grants",
                                                       "billing/meters",
                                                       "billing_portal/configurations",
                                                       "climate/orders",
                                                       "climate/products",
                                                       "financial_connections/accounts",
                                                       "invoice_rendering_templates",
                                                       "issuing/personalization_designs",
                                                       "payment_attempt_records",
                                                       "payment_method_domains",
                                                       "payment_methods",
                                                       "payment_records",
                                                       "quotes",
                                                       "sigma/scheduled_query_runs",
                                                       "subscription_items",
                                                       "tax/registrations",
                                                       "tax_ids",
                                                       "treasury/credit_reversals",
                                                       "treasury/debit_reversals",
                                                       "treasury/inbound_transfers",
                                                       "treasury/outbound_transfers",
                                                       "treasury/received_credits",
                                                       "treasury/received_debits",
                                                       "webhook_endpoints"};

// Whether the URL's path ends with these segments.
bool lists(const ApiSource& source, std::string_view name) {
  std::string path = source.url.substr(0, source.url.find('?'));
  if (path.ends_with('/')) path.pop_back();
  return path.ends_with("/" + std::string(name));
}

bool asks_by(const ApiSource& source, const char* parameter) {
  return parameter_in(with_parameters(source.url, source.query), parameter).has_value();
}

std::string text_or(const Node& entry, const char* key, const char* otherwise) {
  const Node* node = entry.find(key);
  return node != nullptr ? node->as_name() : otherwise;
}

const std::string& checked_url(const Node& node) {
  if (!http::origin_of(node.as_name())) node.fail(node.key + " must start with http:// or https://.");
  if (http::has_credentials(node.text)) {
    node.fail(node.key + " may not hold a password. Use credential_env, or a header whose value is env:NAME.");
  }
  if (node.text.find('#') != std::string::npos) node.fail(node.key + " may not have a # part.");
  return node.text;
}

std::string api_base(const Node& entry, const char* otherwise) {
  const Node* node = entry.find("api_base");
  std::string base = node != nullptr ? checked_url(*node) : otherwise;
  while (base.ends_with('/')) base.pop_back();
  return base;
}

void apply_http(const Node& entry, ApiSource& source) { source.url = checked_url(entry.at("url")); }

void apply_github(const Node& entry, ApiSource& source) {
  apply_http(entry, source);
  source.headers = {{"Accept", "application/vnd.github+json"}};
  source.paging.kind = Paging::Kind::kLink;
  source.paging.largest_size = kLargestPage;
  source.cursor = {.field = lists(source, "commits") ? "commit.committer.date" : "updated_at", .param = "since"};
  // Records embed counts, such as reactions, that change while their own updated_at does not.
  source.id_fields = {"id", "sha"};
}

void complete_github(ApiSource& source) {
  const bool lists_only_open = lists(source, "issues") || lists(source, "pulls") || lists(source, "milestones");
  // A search says what it wants in `q`.
  if (lists_only_open && !asks_by(source, "state") && !asks_by(source, "q")) source.query.emplace_back("state", "all");
  // A merge brings in commits of any age.
  if (lists(source, "commits") && !source.lookback_seconds) source.cursor.param.clear();
}

void apply_stripe(const Node& entry, ApiSource& source) {
  if (const Node* size = entry.find("page_size")) size->as_integer(1, kLargestPage);
  entry.at("credential_env");
  const std::string& resource = entry.at("resource").as_name();
  source.url = api_base(entry, "https://api.stripe.com") + "/v1";
  for (const std::string& segment : split(resource, '/')) {
    if (!segment.empty()) source.url += "/" + http::escape(segment);
  }
  if (const Node* version = entry.find("stripe_version")) source.headers = {{"Stripe-Version", version->as_name()}};
  source.record_path = "data";
  source.paging = {.kind = Paging::Kind::kToken,
                   .size_param = "limit",
                   .token_param = "starting_after",
                   .token_field = "id",
                   .has_more_path = "has_more"};
  source.cursor = {.field = "created", .param = "created[gt]"};
  if (lists(source, "invoiceitems")) source.cursor.field = "date";
  if (std::ranges::any_of(kUnfilteredStripeLists, [&](std::string_view name) { return lists(source, name); })) {
    source.cursor.param.clear();
  }
  constexpr int64_t kDaysOfEvents = 30;
  if (lists(source, "events")) source.retention_days = kDaysOfEvents;
  source.id_fields = {"id"};
  source.range_details = {{"resource", resource}};
}

void complete_stripe(ApiSource& source) {
  if (lists(source, "subscriptions") && !asks_by(source, "status")) source.query.emplace_back("status", "all");
  if (lists(source, "prices") && !asks_by(source, "active")) {
    source.parts = {Pairs{{"active", "true"}}, Pairs{{"active", "false"}}};
  }
}

void apply_edgar(const Node& entry, ApiSource& source) {
  constexpr size_t kCikDigits = 10;
  const Node& typed = entry.at("cik");
  if (typed.as_name().size() > kCikDigits || typed.text.find_first_not_of("0123456789") != std::string::npos) {
    typed.fail("cik must be a number of up to ten digits, such as 320193.");
  }
  const std::string cik = std::string(kCikDigits - typed.text.size(), '0') + typed.text;
  const std::string taxonomy = text_or(entry, "taxonomy", "us-gaap");
  const std::string& name = entry.at("concept").as_name();
  const std::string& unit = entry.at("unit").as_name();
  source.url = fmt::format("{}/api/xbrl/companyconcept/CIK{}/{}/{}.json", api_base(entry, "https://data.sec.gov"), cik,
                           http::escape(taxonomy), http::escape(name));
  source.headers = {{"User-Agent", entry.at("user_agent").as_name()}};
  source.record_path = "units." + unit;
  source.paging.kind = Paging::Kind::kNone;
  source.cursor.field = "filed";
  // Not `frame`, which moves to whichever fact of a period was filed last.
  source.id_fields = {"accn", "start", "end", "val"};
  source.range_details = {{"cik", cik}, {"taxonomy", taxonomy}, {"concept", name}, {"unit", unit}};
}

}  // namespace

Preset preset_for(const std::string& type) {
  if (type == "stripe") return {{"resource", "api_base", "stripe_version"}, apply_stripe, complete_stripe};
  if (type == "edgar") return {{"cik", "concept", "unit", "taxonomy", "user_agent", "api_base"}, apply_edgar};
  return {{"url", "record_path", "paging", "page_param", "per_page_param", "first_page", "next_path", "token_param",
           "token_field", "has_more_path"},
          type == "github" ? apply_github : apply_http,
          type == "github" ? complete_github : nullptr};
}

}  // namespace filedge::fetch
