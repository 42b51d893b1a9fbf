#include "format/infer/words.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "ingest/pipeline/names.h"

namespace filedge::infer {
namespace {

constexpr std::string_view kMoney[] = {"amount", "amt",    "price",  "cost",   "total",  "subtotal", "balance",
                                       "fee",    "fees",   "tax",    "vat",    "salary", "revenue",  "payment",
                                       "charge", "refund", "debit",  "credit", "net",    "gross",    "usd",
                                       "eur",    "gbp",    "betrag", "preis",  "prix",   "montant",  "precio"};
constexpr std::string_view kIdentifiers[] = {
    "zip",       "zipcode", "postcode", "postal",   "plz",       "postleitzahl", "cep",    "fips",     "phone",
    "telephone", "telefon", "tel",      "mobile",   "cellphone", "fax",          "msisdn", "policy",   "account",
    "acct",      "konto",   "card",     "pan",      "cvv",       "pin",          "iban",   "routing",  "ssn",
    "ein",       "tin",     "npi",      "passport", "license",   "licence",      "sku",    "upc",      "ean",
    "isbn",      "issn",    "gtin",     "barcode",  "imei",      "cusip",        "serial", "tracking", "code"};
constexpr std::string_view kQuantities[] = {"count",  "cnt",    "qty",     "quantity", "sum",     "age",     "year",
                                            "years",  "months", "days",    "hours",    "minutes", "seconds", "length",
                                            "size",   "limit",  "premium", "value",    "score",   "rate",    "term",
                                            "tenure", "calls",  "users",   "lines",    "per",     "has",     "is"};

// Without the digits at their ends, as in phone2.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words = split(pipeline::usable_name(name), '_');
  for (std::string& word : words) word.erase(word.find_last_not_of("0123456789") + 1);
  return words;
}

bool has_any(const std::vector<std::string>& words, std::span<const std::string_view> wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

// Also when the name runs on, as in ACCOUNTNO.
bool is_identifier(std::string_view word) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"", "no", "nr", "num", "number", "nummer", "id", "code"},
      [&](std::string_view ending) {
        return word.ends_with(ending) &&
               std::ranges::count(kIdentifiers, word.substr(0, word.size() - ending.size())) > 0;
      });
}

}  // namespace

bool names_money(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return has_any(words, kMoney) && std::ranges::count(words, "rate") == 0;
}

bool names_identifier(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  const auto identifier = std::ranges::find_if(words, is_identifier);
  if (identifier == words.end()) return false;
  // What follows it decides: credit_card is one, and card_credit is not.
  const std::vector<std::string> rest(identifier + 1, words.end());
  return !has_any(rest, kMoney) && !has_any(words, kQuantities);
}

bool names_version(std::string_view name) {
  constexpr std::string_view kVersions[] = {"version", "ver", "release"};
  return has_any(words_of(name), kVersions);
}

bool is_usual_name(std::string_view text) {
  constexpr std::string_view kNames[] = {"id",    "key",    "name",   "type",        "code",     "date",
                                         "value", "status", "title",  "description", "category", "country",
                                         "city",  "email",  "column", "field",       "label"};
  return std::ranges::count(kNames, pipeline::usable_name(text)) > 0;
}

bool is_null_marker(std::string_view text) {
  constexpr std::string_view kMarkers[] = {"NA",   "N/A", "n/a", "NULL", "null", "Null",
                                           "None", "NaN", "nan", "\\N",  "#N/A"};
  return std::ranges::count(kMarkers, text) > 0;
}

bool is_placeholder(std::string_view text) {
  constexpr std::string_view kPlaceholders[] = {"-",   "--",  "–",       "—",       "?",       ".",
                                                "..",  "...", "n.a.",    "unknown", "missing", "none",
                                                "nil", "tbd", "pending", "inf",     "-inf"};
  constexpr size_t kLongest = 7;
  return text.size() <= kLongest && std::ranges::count(kPlaceholders, ascii_lower(text)) > 0;
}

}  // namespace filedge::infer
