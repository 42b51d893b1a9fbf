#include "source/queue/start.h"

#include <gmock/gmock.h>

namespace filedge::queue {
namespace {

using Choice = Decisions::Start;
using testing::HasSubstr;

struct Known {
  std::optional<Checkpoint> committed;
  std::optional<Mark> state;
  std::optional<Mark> files;
};

// The offset, or the question, for a log of offsets 10 to 99 in the topic "now".
std::string start_of(const Known& known, const Decisions& decisions = {}) {
  const Start start = choose_start({"now", 10, 100, known.committed, known.state, known.files}, decisions);
  const auto* checkpoint = std::get_if<Checkpoint>(&start);
  return checkpoint != nullptr ? std::to_string(checkpoint->offset) : std::get<Question>(start).text;
}

Checkpoint ours(int64_t offset, const std::string& topic_id = "now") { return {offset, offset, topic_id}; }

TEST(Start, ACommittedOffsetOutranksEveryFlagAndOlderState) {
  for (const Choice choice : {Choice::kUnsaid, Choice::kEarliest, Choice::kLatest, Choice::kLanded}) {
    EXPECT_EQ(start_of({ours(50), Mark{"now", 20}, Mark{"now", 70}}, {choice}), "50");
  }
}

TEST(Start, WithoutAnOffsetTheFurthestMarkCounts) {
  EXPECT_EQ(start_of({}), "10");
  EXPECT_EQ(start_of({}, {Choice::kLanded}), "10");
  EXPECT_EQ(start_of({.state = Mark{"now", 20}, .files = Mark{"", 30}}, {Choice::kLanded}), "30");
  EXPECT_EQ(start_of({.state = Mark{"now", 20}}, {Choice::kEarliest}), "10");
  EXPECT_THAT(start_of({.state = Mark{"now", 20}}, {Choice::kCommitted}), HasSubstr("no committed offset"));
}

TEST(Start, OnlyAnAnswerToThatQuestionGoesBackOverLandedMessages) {
  const Known rewound{ours(30), Mark{"now", 60}};
  EXPECT_THAT(start_of(rewound, {Choice::kEarliest}), HasSubstr("went back to 30"));
  EXPECT_EQ(start_of(rewound, {Choice::kCommitted}), "30");
  EXPECT_EQ(start_of(rewound, {Choice::kLanded}), "60");
}

TEST(Start, AnotherProgramCannotMoveUsPastMessagesUnnoticed) {
  Known moved{ours(80), Mark{"now", 60}};
  moved.committed->is_ours = false;
  EXPECT_THAT(start_of(moved), HasSubstr("moved the committed offset on to 80"));
  EXPECT_EQ(start_of(moved, {Choice::kLanded}), "60");
  EXPECT_EQ(start_of(moved, {Choice::kCommitted}), "80");
}

TEST(Start, AnOffsetPastTheEndMeansThatTheBrokerLostMessages) {
  EXPECT_THAT(start_of({ours(101)}), HasSubstr("now ends at 100"));
  EXPECT_THAT(start_of({.state = Mark{"now", 101}}, {Choice::kLanded}), HasSubstr("now ends at 100"));
  EXPECT_EQ(start_of({ours(101)}, {Choice::kLatest}), "100");
}

TEST(Start, WhatWasNotedBeforeATruncationSetsNoOffsetAfterIt) {
  Known known{ours(30), Mark{"now", 60}};
  known.committed->truncations = 1;
  EXPECT_EQ(start_of(known), "30");
  EXPECT_EQ(start_of({.state = Mark{"now", 30, 1}, .files = Mark{"now", 60}}, {Choice::kLanded}), "30");
}

TEST(Start, NothingOfAnEarlierTopicSetsAnOffsetInThisOne) {
  const Known earlier{ours(50, "old"), Mark{"old", 50}, Mark{"old", 60}};
  EXPECT_THAT(start_of(earlier), HasSubstr("from offset 60 on"));
  EXPECT_EQ(start_of(earlier, {.start = Choice::kLanded, .accept_new_topic = true}), "10");
}

TEST(Start, ANewTopicIsAcceptedOnceForAllHosts) { EXPECT_EQ(start_of({ours(15), Mark{"old", 50}}), "15"); }

}  // namespace
}  // namespace filedge::queue
