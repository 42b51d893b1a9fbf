#include "ingest/pipeline/yaml/pipeline_yaml.h"

#include <gmock/gmock.h>

#include "ingest/pipeline/sources.h"

namespace filedge::pipeline {
namespace {

using testing::HasSubstr;

const std::string kHead = "format: csv\ndest_table: t\nconnector: {type: sqlite, url: 'sqlite:///t.db'}\n";
const std::string kColumns =
    "columns:\n  - {source: id, dest: id, type: integer}\n  - {source: v, dest: v, type: date}\n";
const std::string kOperations = "operation_column: op, operations: {insert: [c], update: [u], delete: [d]}";

std::string error_of(const std::string& yaml) {
  try {
    parse_pipeline(yaml, "p.yaml");
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "no error";
}

std::string error_of_column(const std::string& entry) { return error_of(kHead + kColumns + "  - " + entry + "\n"); }

TEST(Pipeline, HasTheDocumentedDefaults) {
  const Pipeline pipeline = parse_pipeline(kHead + kColumns, "p.yaml");
  EXPECT_EQ(pipeline.name, "t");
  EXPECT_EQ(pipeline.write_mode, WriteMode::kAppend);
  EXPECT_EQ(pipeline.retry_cap, 3);
  EXPECT_EQ(pipeline.stale_timeout_minutes, 30);
  EXPECT_EQ(pipeline.source_manifest, ManifestPolicy::kOptional);
  EXPECT_TRUE(pipeline.reading.columns[0].required);
}

TEST(Pipeline, SuggestsValuesAsWellAsKeys) {
  EXPECT_THAT(error_of(kHead + kColumns + "write_mode: apend\n"),
              HasSubstr("p.yaml:7: 'write_mode' cannot be 'apend'. Did you mean 'append'?"));
  EXPECT_THAT(error_of_column("{source: a, dest: a, type: int}"), HasSubstr("Did you mean 'integer'?"));
}

TEST(Pipeline, ExplainsADecimalThatYamlCutAtItsComma) {
  EXPECT_THAT(error_of_column("{source: a, dest: a, type: decimal(9,2)}"), HasSubstr("in quotes"));
  EXPECT_THAT(error_of_column("{source: a, dest: a, type: 'decimal(39,2)'}"), HasSubstr("up to 38 digits"));
  EXPECT_EQ(error_of_column("{source: a, dest: a, type: 'decimal(9, 2)'}"), "no error");
}

TEST(Pipeline, RefusesClashingDestNames) {
  EXPECT_THAT(error_of_column("{source: a, dest: ID, type: string}"), HasSubstr("already used on line 5"));
  EXPECT_THAT(error_of_column("{source: a, dest: _ingested_at, type: string}"), HasSubstr("Filedge's own"));
}

TEST(Pipeline, RefusesOptionsThatWouldDoNothing) {
  EXPECT_THAT(error_of(kHead + kColumns + "excel: {sheet: 0}\n"), HasSubstr("needs format: excel"));
  EXPECT_THAT(error_of(kHead + kColumns + "allow_empty: true\n"), HasSubstr("needs write_mode: truncate"));
  EXPECT_THAT(error_of_column("{source: a, dest: a, type: string, epoch: ms}"), HasSubstr("does not apply"));
}

TEST(Pipeline, NeverStoresInTheClearWhatShouldBeProtected) {
  const auto with = [](const std::string& more) { return error_of_column("{source: a, dest: a, type: " + more + "}"); };
  EXPECT_EQ(with("date, hash: {algorithm: hmac-sha256, key: 'env:K'}"), "no error");
  EXPECT_THAT(with("string, hash: "), HasSubstr("write it as hash: {algorithm: hmac-sha256"));
  EXPECT_THAT(with("string, encrypt: true"), HasSubstr("write it as encrypt: {algorithm: aes-256-gcm"));
  EXPECT_THAT(with("string, hash: {algorithm: md5, key: 'env:K'}"), HasSubstr("hmac-sha256"));
  EXPECT_THAT(with("date, encrypt: {algorithm: aes-256-gcm, key: 'env:K'}"), HasSubstr("Declare type: string"));
  EXPECT_THAT(with("string, hash: {algorithm: hmac-sha256, key: s3cret}"),
              testing::AllOf(HasSubstr("env:NAME"), testing::Not(HasSubstr("s3cret"))));
}

TEST(Pipeline, RefusesAColumnThatIsBothEncryptedAndHashed) {
  EXPECT_THAT(error_of_column("{source: a, dest: a, type: string, hash: {algorithm: hmac-sha256, key: 'env:K'}, "
                              "encrypt: {algorithm: aes-256-gcm, key: 'env:K'}}"),
              HasSubstr("declare two columns"));
}

TEST(Pipeline, FindsAColumnBySeveralNamesOrByPosition) {
  const auto parse = [](const std::string& entry) {
    return parse_pipeline(kHead + "columns: [" + entry + "]", "p.yaml").reading.columns[0];
  };
  const Column named = parse("{source: [a, b, null], dest: d, type: string, required: false}");
  EXPECT_THAT(names_of(named), testing::ElementsAre("a", "b"));
  EXPECT_TRUE(may_vanish(named));
  const Column placed = parse("{position: 3, dest: d, type: string}");
  EXPECT_EQ(placed.position, 3);
  EXPECT_EQ(placed.source, "d");
  EXPECT_THAT(error_of_column("{source: [a, null], dest: d, type: string}"), HasSubstr("needs required: false"));
  EXPECT_THAT(error_of_column("{source: [], dest: d, type: string}"), HasSubstr("must not be empty"));
  EXPECT_THAT(error_of_column("{source: [a, b], position: 1, dest: d, type: string}"), HasSubstr("a single value"));
  EXPECT_THAT(error_of_column("{source: a, dest: d, type: string, binary: base64}"), HasSubstr("format: parquet"));
}

TEST(Pipeline, ChecksTheCdcBlock) {
  const auto with = [](const std::string& block) {
    return error_of(kHead + kColumns + "write_mode: cdc\ncdc: {" + block + ", " + kOperations + "}\n");
  };
  EXPECT_EQ(with("keys: [id], sequence_by: v"), "no error");
  EXPECT_THAT(with("keys: [idd], sequence_by: v"), HasSubstr("Did you mean 'id'?"));
  EXPECT_THAT(with("keys: [id], sequence_by: id"), HasSubstr("cannot order its own changes"));
  EXPECT_THAT(error_of(kHead + kColumns + "write_mode: cdc\n"), HasSubstr("needs a cdc: block"));
}

TEST(Pipeline, TellsASheetsNameFromItsIndex) {
  const auto sheet = [](const std::string& value) {
    const std::string head = "format: excel" + kHead.substr(kHead.find('\n'));
    return parse_pipeline(head + kColumns + "excel: {sheet: " + value + "}\n", "p.yaml").reading.excel.sheet;
  };
  EXPECT_EQ(std::get<int64_t>(sheet("2")), 2);
  EXPECT_EQ(std::get<std::string>(sheet("'2026'")), "2026");
}

}  // namespace
}  // namespace filedge::pipeline
