#include "ingest/erasure/erasure.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/sha256.h"
#include "base/text.h"
#include "dest/protocol/setup.h"
#include "format/rows/protection/keys.h"
#include "format/rows/protection/record.h"

namespace filedge::ingest {
namespace {

constexpr size_t kFingerprintBytes = 16;

// Neither is the encryption key itself, nor gives it away.
std::string secret_from(const std::string& key) { return std::string(rows::Hmac(key).digest("\xFF filedge erasure")); }
std::string tag_of(const std::string& key) { return sha256_hex(secret_from(key)).substr(0, 16); }

std::string hashing_of(pipeline::Column column) {
  column.encrypt.reset();
  return column.hash ? rows::protection_record(column, "") : "";
}

[[noreturn]] void refuse_without(const std::string& what) {
  throw DataError(
      {.problem = fmt::format("rows were erased from it, and the pipeline no longer has {} to tell them by", what),
       .remedy = "Put that back. Or take those rows out of the File yourself, and deliver it under a new name"});
}

}  // namespace

Erasure Erasure::by(const pipeline::Reading& reading, const std::vector<size_t>& positions, const std::string& salt) {
  Erasure erasure{salt};
  for (const size_t position : positions) {
    const pipeline::Column& column = reading.columns[position];
    erasure.columns.emplace_back(column.dest, column.stored_type(), /*is_rewritten=*/true);
    erasure.key_tags.push_back(column.encrypt ? tag_of(rows::load_encryption_key(*column.encrypt)) : "");
    erasure.hashings.push_back(hashing_of(column));
  }
  return erasure;
}

std::string Erasure::shape() const { return dump_json({salt, dest::columns_to_text(columns), key_tags, hashings}); }

std::string Erasure::id() const { return sha256_hex(shape() + dump_json(fingerprints)).substr(0, 16); }

std::string Erasure::to_text() const {
  return dump_json({{"salt", salt},
                    {"columns", Json::parse(dest::columns_to_text(columns))},
                    {"key_tags", key_tags},
                    {"hashings", hashings},
                    {"fingerprints", fingerprints},
                    {"position", position}});
}

Erasure Erasure::parse(const std::string& text) {
  try {
    const Json fields = Json::parse(text);
    return {fields.at("salt"),
            dest::parse_columns(dump_json(fields.at("columns"))),
            fields.at("key_tags").get<std::vector<std::string>>(),
            fields.at("hashings").get<std::vector<std::string>>(),
            fields.at("fingerprints").get<std::set<std::string>>(),
            fields.at("position")};
  } catch (const Json::exception&) {
    throw ConfigError("the record of an erasure is missing or damaged. Restore _filedge_facts and etl_erasures.");
  }
}

Fingerprinter::Fingerprinter(const Erasure& erasure, const pipeline::Reading& reading)
    : salt_(sha256_hex(erasure.salt)), clear_(reading.columns) {
  for (const rows::DigestColumn& form : erasure.columns) {
    const std::string& tag = erasure.key_tags.at(parts_.size());
    const std::optional<size_t> position = reading.position_of(form.name);
    if (!position) refuse_without("the column " + quote(form.name));
    const pipeline::Column& column = reading.columns[*position];
    if (const std::string& hashing = erasure.hashings.at(parts_.size()); hashing != hashing_of(column)) {
      refuse_without(hashing.empty() ? quote(form.name) + " without a hash"
                                     : fmt::format("the hash, with its key, that {} had", quote(form.name)));
    }
    Part& part = parts_.emplace_back(form, *position);
    if (tag.empty()) continue;
    for (const std::string& key : column.encrypt ? rows::load_decryption_keys(column) : std::vector<std::string>()) {
      if (tag_of(key) == tag) part.secret = std::make_unique<rows::Hmac>(secret_from(key));
    }
    if (!part.secret) refuse_without(fmt::format("the key that {} had, among its previous_keys,", quote(form.name)));
  }
}

std::string Fingerprinter::of(const ValueAt& value_at) {
  std::string text;
  for (const Part& part : parts_) {
    const rows::Stored value = value_at(part.position);
    if (value.is_null()) return "";
    std::string_view bytes = clear_.of(part.position, value, part.form);
    if (part.secret) bytes = part.secret->digest(bytes);
    text += fmt::format("{}:{}", bytes.size(), bytes);
  }
  return to_hex(salt_.digest(text).substr(0, kFingerprintBytes));
}

}  // namespace filedge::ingest
