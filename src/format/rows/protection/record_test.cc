#include "format/rows/protection/record.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "base/base64.h"
#include "format/rows/protection/ciphers.h"

namespace filedge::rows {
namespace {

using pipeline::Column;
using pipeline::TypeId;
using testing::HasSubstr;

// 32 times that letter.
pipeline::KeyReference key(char letter) {
  const std::string name = std::string("TEST_KEY_") + letter;
  ::setenv(name.c_str(), to_base64(std::string(kKeyBytes, letter)).c_str(), 1);
  return {"env:" + name};
}

Column encrypted(std::string_view letters) {
  Column column{.encrypt = key(letters[0])};
  for (const char letter : letters.substr(1)) column.previous_keys.push_back(key(letter));
  return column;
}

Column hashed(char letter, pipeline::ColumnType type = {}) { return {.type = type, .hash = key(letter)}; }

std::string value_under(char letter) {
  return to_base64(Cipher(std::string(kKeyBytes, letter)).encrypt("x", "twelve bytes"));
}

std::string verdict(const Column& column, const std::string& recorded, const std::string& value = "text") {
  try {
    check_protection(column, recorded, value);
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "fine";
}

TEST(ProtectionRecord, KeepsItsStoredForm) {
  // From Python: hmac.digest(b"a" * 32, b"\xff filedge key check", "sha256")[:8].hex()
  EXPECT_EQ(protection_record(hashed('a', {TypeId::kDecimal, 9, 2}), ""), "hash decimal(p,2) 485b34c0a7b026d5");
  EXPECT_EQ(protection_record(encrypted("a"), "?"), "encrypt 485b34c0a7b026d5");
  EXPECT_EQ(protection_record({}, "encrypt 00"), "");
}

TEST(ProtectionRecord, RefusesEveryChangeOfKindOrKey) {
  const std::vector<Column> columns = {{},          encrypted("a"), encrypted("b"),
                                       hashed('a'), hashed('b'),    hashed('a', {TypeId::kInteger})};
  for (const Column& before : columns) {
    for (const Column& after : columns) {
      EXPECT_EQ(verdict(after, protection_record(before, "")) == "fine", &before == &after);
    }
  }
  EXPECT_EQ(
      verdict(hashed('a', {TypeId::kDecimal, 12, 2}), protection_record(hashed('a', {TypeId::kDecimal, 9, 2}), "")),
      "fine");
}

TEST(ProtectionRecord, LetsEncryptionRotate) {
  const std::string first = protection_record(encrypted("a"), "");
  EXPECT_EQ(verdict(encrypted("ba"), first, value_under('a')), "fine");
  const std::string second = protection_record(encrypted("ba"), first);
  EXPECT_EQ(protection_record(encrypted("b"), second), second);
  EXPECT_THAT(verdict(encrypted("a"), second, value_under('a')), HasSubstr("previous_keys"));
  EXPECT_THAT(verdict(encrypted("cb"), second, value_under('a')), HasSubstr("previous_keys"));
  EXPECT_EQ(verdict(encrypted("cb"), second, value_under('b')), "fine");
  EXPECT_EQ(verdict(encrypted("cab"), second, value_under('a')), "fine");
}

TEST(ProtectionRecord, JudgesAnOlderTableByAValue) {
  const std::string digest = to_base64(std::string(32, 'x'));
  EXPECT_EQ(verdict({}, "?"), "fine");
  EXPECT_EQ(verdict(encrypted("ba"), "?", value_under('a')), "fine");
  EXPECT_THAT(verdict(encrypted("b"), "?", value_under('a')), HasSubstr("previous_keys"));
  EXPECT_THAT(verdict(encrypted("b"), "?"), HasSubstr("remove encrypt:"));
  EXPECT_EQ(verdict(hashed('a'), "?", digest), "fine");
  EXPECT_THAT(verdict(hashed('a'), "?"), HasSubstr("not hashes"));
  EXPECT_THAT(verdict(hashed('a', {TypeId::kTimestamp}), "?", digest), HasSubstr("new dest_table"));
}

}  // namespace
}  // namespace filedge::rows
