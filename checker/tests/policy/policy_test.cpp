// How limits become a verdict, and that the manual says the same.
#include "campaign/policy.h"

#include <gmock/gmock.h>

#include <array>
#include <fstream>
#include <regex>

namespace linsift::checker {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum TestStatus;

Findings judged(Mode mode, LimitHits hits, std::vector<std::string> allow = {},
                bool fails = false) {
  Options options;
  options.mode = mode;
  options.allow = std::move(allow);
  Findings findings;
  findings.summary = "9 executions";
  findings.limits = std::move(hits);
  if (mode == Mode::kExhaustive) findings.complete = true;
  if (fails) findings.failure.emplace();
  apply_limits(options, findings);
  return findings;
}

TEST(Policy, TheManualHasTheTableOfTheCode) {
  constexpr std::array kWords = {"-", "note", "not complete", "inconclusive", "fatal"};
  std::vector<std::string> in_code;
  for (const scheduler::LimitRow& row : scheduler::kLimits) {
    std::string& line = in_code.emplace_back("| `" + std::string(row.name) + "` |");
    for (const scheduler::Effect effect : {row.sampling, row.exhaustive, row.stress}) {
      line += std::string(" ") + kWords.at(static_cast<std::size_t>(effect)) + " |";
    }
  }
  const std::regex row(R"(^\| `[a-z-]+` \|( (-|note|not complete|inconclusive|fatal) \|){3})");
  std::vector<std::string> in_manual;
  std::ifstream manual(MANUAL);
  for (std::string line; std::getline(manual, line);) {
    if (std::smatch match; std::regex_search(line, match, row)) in_manual.push_back(match.str());
  }
  EXPECT_THAT(in_manual, testing::UnorderedElementsAreArray(in_code));
}

TEST(Policy, APlainPassNamesNothing) {
  EXPECT_EQ(judged(Mode::kExplore, {}).summary, "9 executions");
  EXPECT_EQ(judged(Mode::kExhaustive, {}).summary, "complete in 9 executions");
  EXPECT_TRUE(judged(Mode::kExplore, {{"fairness", ""}}).limits.empty());
}

TEST(Policy, EachEffectDoesWhatItSays) {
  const Findings noted = judged(Mode::kExhaustive, {{"fairness", ""}});
  EXPECT_EQ(noted.complete, true);
  EXPECT_THAT(noted.summary, HasSubstr("[fairness]"));

  const Findings partial = judged(Mode::kExhaustive, {{"first-run-differs", "3 executions"}});
  EXPECT_EQ(partial.status, kPassed);
  EXPECT_EQ(partial.complete, false);
  EXPECT_EQ(judged(Mode::kExhaustive, {{"first-run-differs", ""}}, {"first-run-differs"}).complete,
            true);

  for (const Mode mode : {Mode::kExplore, Mode::kExhaustive, Mode::kStress}) {
    const Findings doubted = judged(mode, {{"race-detector-off", ""}});
    EXPECT_EQ(doubted.status, kInconclusive);
    EXPECT_NE(doubted.complete, true);
    EXPECT_EQ(judged(mode, {{"race-detector-off", ""}}, {"race-detector-off"}).status, kPassed);
    EXPECT_EQ(judged(mode, {{"interrupted", ""}}, {"interrupted"}).status, kInconclusive);
  }
}

TEST(Policy, ANameAllowsOnlyItsOwnSubject) {
  const LimitHits both = {
      {"unseen-code", "libfoo.so.1"}, {"unseen-code", ""}, {"unseen-code", "libfoobar.so"}};
  const Findings one = judged(Mode::kExplore, both, {"unseen-code:libfoo"});
  EXPECT_EQ(one.status, kInconclusive);
  EXPECT_THAT(one.summary, testing::AllOf(HasSubstr("libfoobar"), Not(HasSubstr("libfoo.so"))));
  EXPECT_EQ(judged(Mode::kExplore, both, {"unseen-code:libfoo", "unseen-code:libfoobar.so"}).status,
            kPassed);
  EXPECT_EQ(judged(Mode::kExplore, {{"unseen-code", ""}}, {"unseen-code:libfoo"}).status,
            kInconclusive);
  EXPECT_THAT(limit_names(one), ElementsAre("unseen-code"));
}

TEST(Policy, ALimitMayWarnOfAFailureOrWithholdIt) {
  EXPECT_THAT(judged(Mode::kExplore, {{"step-limit", "x"}}, {}, true).notes, ElementsAre());
  const Findings warned = judged(Mode::kExplore, {{"unseen-code", "libfoo"}}, {}, true);
  EXPECT_EQ(warned.status, kFailed);
  EXPECT_THAT(warned.notes, ElementsAre(HasSubstr("libfoo")));

  const LimitHits waits = {{"outside-wait", "deadlock"}};
  EXPECT_EQ(judged(Mode::kExplore, waits, {}, true).status, kInconclusive);
  EXPECT_FALSE(judged(Mode::kExplore, waits, {}, true).failure);
  EXPECT_EQ(judged(Mode::kExplore, waits, {"outside-wait"}, true).status, kFailed);
}

}  // namespace
}  // namespace linsift::checker
