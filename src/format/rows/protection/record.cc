#include "format/rows/protection/record.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/base64.h"
#include "base/text.h"
#include "format/rows/protection/ciphers.h"
#include "format/rows/protection/keys.h"

namespace filedge::rows {
namespace {

using pipeline::Column;
using Words = std::vector<std::string>;

constexpr const char* kLoadAgain = "load the Files again into a new dest_table";

// Of a text that is not UTF-8, so no column's hash can equal it.
std::string check_value(const std::string& key) {
  return to_hex(Hmac(key).digest("\xFF filedge key check").substr(0, 8));
}

// The text that is hashed depends on the type, but not on a decimal's precision.
std::string hashed_type(const pipeline::ColumnType& type) {
  return type.id == pipeline::TypeId::kDecimal ? fmt::format("decimal(p,{})", type.scale) : type.to_string();
}

bool decrypts(const Words& keys, const std::string& value) {
  const auto frame = from_base64(value);
  return frame &&
         std::ranges::any_of(keys, [&](const std::string& key) { return Cipher(key).decrypt(*frame).has_value(); });
}

[[noreturn]] void refuse(const Column& column, const std::string& message) {
  throw ConfigError(column.location, fmt::format("the table's column {} holds {}", quote(column.dest), message));
}

void check_by_value(const Column& column, const std::string& value) {
  if (column.encrypt && !decrypts(load_decryption_keys(column), value)) {
    refuse(column, fmt::format("values that do not decrypt with its key. If the key has changed, name the old one in "
                               "previous_keys: beside it. If they are not encrypted, remove encrypt:, or {}.",
                               kLoadAgain));
  }
  if (!column.hash) return;
  constexpr size_t kDigestBytes = 32;
  if (from_base64(value).value_or("").size() != kDigestBytes) {
    refuse(column, fmt::format("values that are not hashes, and the two would mix. Remove hash:, or {}.", kLoadAgain));
  }
  if (column.type.id == pipeline::TypeId::kTimestamp) {
    refuse(column, fmt::format("hashes of timestamps by their File's own clock, which would not match hashes of the "
                               "instant. To go on, {}.",
                               kLoadAgain));
  }
}

void check_rotation(const Column& column, const Words& recorded, const std::string& value) {
  const Words keys = load_decryption_keys(column);
  const auto is_named = [&](const std::string& check) { return std::ranges::count(keys, check, check_value) > 0; };
  // The rows of a still earlier key may be gone, as after a truncate.
  if (is_named(recorded[1]) && (std::all_of(recorded.begin() + 1, recorded.end(), is_named) || decrypts(keys, value)))
    return;
  refuse(column,
         "values that were encrypted with another key. Restore that key, or, to change keys, name it in "
         "previous_keys: beside the new one.");
}

}  // namespace

std::string protection_record(const Column& column, const std::string& recorded) {
  if (column.hash) return fmt::format("hash {} {}", hashed_type(column.type), check_value(*load_keys(column).hash));
  if (!column.encrypt) return "";
  const Words keys = load_decryption_keys(column);
  Words others = recorded.starts_with("encrypt ") ? split(recorded.substr(recorded.find(' ') + 1), ' ') : Words();
  for (const std::string& key : keys) others.push_back(check_value(key));
  Words words = {"encrypt", check_value(keys[0])};
  for (const std::string& check : others) {
    if (std::ranges::count(words, check) == 0) words.push_back(check);
  }
  return join(words, " ");
}

void check_protection(const Column& column, const std::string& recorded, const std::string& stored_value) {
  if (recorded == kUnknownProtection) return check_by_value(column, stored_value);
  const std::string record = protection_record(column, recorded);
  if (record == recorded) return;
  if (recorded.empty()) {
    refuse(column, fmt::format("values in the clear, and protected ones would mix with them. Remove {}:, or {}.",
                               column.hash ? "hash" : "encrypt", kLoadAgain));
  }
  const Words words = split(recorded, ' ');
  if (words[0] == "encrypt" && words.size() >= 2 && column.encrypt) return check_rotation(column, words, stored_value);
  if (words[0] != "hash" || words.size() != 3 || !column.hash) {
    refuse(column,
           fmt::format("values protected by {0}:, and others would mix with them. Restore its {0}: block, or {1}.",
                       printable(words[0]), kLoadAgain));
  }
  if (words[1] != hashed_type(column.type)) {
    refuse(column, fmt::format("hashes of the type {}, which new ones might not match. Restore that type, or {}.",
                               printable(words[1]), kLoadAgain));
  }
  refuse(column, fmt::format("hashes made with another key, which new ones would not match. Restore that key, or {}.",
                             kLoadAgain));
}

}  // namespace filedge::rows
