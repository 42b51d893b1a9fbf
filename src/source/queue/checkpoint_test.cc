#include "source/queue/checkpoint.h"

#include <gtest/gtest.h>

#include <limits>

namespace filedge::queue {
namespace {

TEST(Checkpoint, TheFullestIntentFitsInTheMetadataAndComesBack) {
  constexpr int64_t kLast = std::numeric_limits<int64_t>::max();
  const Checkpoint checkpoint{kLast,
                              kLast - 1,
                              std::string(22, 'i'),
                              std::vector(kMostCutsPerIntent, Cut{kLast, kLast, std::string(64, 'f')}),
                              Encoding{.format = "json_schema", .gzip = true},
                              true,
                              MessageId{kLast, INT32_MAX},
                              kLast};
  EXPECT_LE(commit_of(checkpoint).metadata.size(), 4096);
  EXPECT_EQ(checkpoint_in(commit_of(checkpoint)), checkpoint);
}

TEST(Checkpoint, VersionOneStaysReadable) {
  const Checkpoint expected{5, 4, "id", {{4, 9, "ab"}}, {"avro", false, true, /*spelling=*/1}};
  EXPECT_EQ(checkpoint_in({5, R"({"filedge":1,"topic_id":"id","offset":5,"range_start":4,"intent":)"
                              R"({"format":"avro","gzip":false,"keep_tombstones":true,"files":[[4,9,"ab"]]}})"}),
            expected);
}

TEST(Checkpoint, OtherProgramsCommitsAreBareOffsets) {
  const Checkpoint bare{.offset = 7, .range_start = 7, .is_ours = false};
  for (const std::string& metadata : {std::string(), std::string("[1]"), commit_of({.offset = 3}).metadata}) {
    EXPECT_EQ(checkpoint_in({7, metadata}), bare) << metadata;
  }
}

TEST(Checkpoint, AnIntentThatCannotBeReadIsNotIgnored) {
  EXPECT_THROW(checkpoint_in({0, R"({"filedge":2})"}), ConfigError);
  EXPECT_THROW(checkpoint_in({0, R"({"filedge":1,"topic_id":"","offset":0,"range_start":0,"intent":1})"}), ConfigError);
}

}  // namespace
}  // namespace filedge::queue
