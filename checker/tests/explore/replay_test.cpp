// Saved schedules: replays, regressions, bad files and the debugger.
#include <cstdlib>

#include "explore/subject.h"

namespace linsift::subjects {
namespace {

using testing::HasSubstr;

class Replay : public SubjectTest {
 protected:
  // Finds a failure, and keeps its schedule as saved/bug.schedule.
  void save(const std::string& command) const {
    const Output found = run(command + " --json");
    ASSERT_EQ(found.exit_code, 1) << found;
    ASSERT_EQ(run("mkdir -p saved && cp " + found["schedule"] + " saved/bug.schedule").exit_code,
              0);
  }

  // LINSIFT_REPLAYS=1000 makes this a measurement.
  void expect_same_bytes(const std::string& program) const {
    const std::string replay = program + " --replay \"$file\" --out \"$out\"";
    const std::string paths = "file=$PWD/saved/bug.schedule out=$PWD/out; ";
    const Output first = run(paths + replay);
    EXPECT_EQ(first.exit_code, 1) << first;
    const std::string elsewhere = paths + "cd / && LC_ALL=de_DE.UTF-8 TZ=Asia/Tokyo " + replay;
    const char* replays = std::getenv("LINSIFT_REPLAYS");
    for (int i = 0; i < (replays != nullptr ? std::stoi(replays) : 3); ++i) {
      ASSERT_EQ(run(elsewhere).text, first.text);
    }
  }
};

TEST_F(Replay, PrintsTheSameBytesAnywhere) {
  save("$BUGS --filter use_after_free");
  expect_same_bytes("$BUGS");
  EXPECT_EQ(run("$RACES --replay saved/bug.schedule").exit_code, 1);
}

TEST_F(Replay, ARaceNeedsTheRacesBuild) {
  save("$RACES --filter ring");
  expect_same_bytes("$RACES");
  EXPECT_THAT(run("$BUGS --replay saved/bug.schedule"), Says(3, "only the races build"));
  EXPECT_THAT(run("FIXED=1 $RACES --replay saved/bug.schedule"), Says(0, "still fits"));
}

TEST_F(Replay, NeedsNoOtherFlag) {
  for (const std::string flags : {"strict_ring --memory weak", "spin --non-blocking"}) {
    save("FIXED=1 $BUGS --filter " + flags);
    EXPECT_EQ(run("FIXED=1 $BUGS --replay saved/bug.schedule").exit_code, 1) << flags;
  }
}

TEST_F(Replay, KeepsTheLenientJudgementOfTheWeakShare) {
  save("$WEAK --filter relaxed_ring");
  EXPECT_THAT(read("saved/bug.schedule"), HasSubstr("memory weak\nlenient yes\n"));
  EXPECT_THAT(run("$WEAK --replay saved/bug.schedule"), Says(1, "needs weak memory"));
  // The sound ring is not linearizable under weak memory, and yet its regression passes.
  run("sed -i s/relaxed_ring/sound_ring/ saved/bug.schedule");
  EXPECT_THAT(run("$WEAK --filter sound_ring --regressions saved --executions 1"),
              Says(0, "PASSED"));
}

TEST_F(Replay, SaysWhereChangedCodeDiverges) {
  save("$BUGS --filter lost_update");
  EXPECT_THAT(run("FIXED=1 $BUGS --replay saved/bug.schedule"), Says(3, "diverged at step"));
}

TEST_F(Replay, NamesWhatIsWrongWithAFile) {
  save("$BUGS --filter lost_update");
  for (const auto& [edit, fault] : {std::pair{"head -c 150", "cut off"},
                                    {"sed 's/seed 0/seed 1/'", "corrupt"},
                                    {"sed 's/schedule 2/schedule 9/'", "newer version"},
                                    {"sed s/lost_update/lock_order/", "does not fit this test"}}) {
    run(std::string("mkdir -p bad && ") + edit + " <saved/bug.schedule >bad/a.schedule");
    EXPECT_THAT(run("$BUGS --replay bad/a.schedule"), Says(2, fault));
    EXPECT_THAT(run("$BUGS --filter lock_order --regressions bad"), Says(2, fault));
  }
  EXPECT_THAT(run("$TROUBLES --replay saved/bug.schedule"), Says(2, "another test"));
  EXPECT_THAT(run("$BUGS --replay missing"), Says(2, "cannot read"));
  EXPECT_THAT(run("$BUGS --filter aba --regressions missing"), Says(2, "missing"));
}

TEST_F(Replay, ARegressionPassesAfterTheFixAndFailsAtOnceAfterItsRevert) {
  save("$BUGS --filter lost_update");
  const std::string saved = read("saved/bug.schedule");
  const std::string gate = "$BUGS --filter lost_update --regressions saved --executions 100";
  EXPECT_THAT(run("FIXED=1 " + gate), Says(0, "searched afresh"));
  const Output reverted = run(gate + " --json");
  EXPECT_EQ(reverted["status"], "failed");
  EXPECT_EQ(reverted["executions"], "1");
  EXPECT_EQ(reverted["schedule"], "saved/bug.schedule");
  EXPECT_EQ(read("saved/bug.schedule"), saved);
}

TEST_F(Replay, ARegressionThatNoLongerFitsStillFindsAFaultInItsScenario) {
  save("$BUGS --filter lost_update");
  run("sed -i s/lost_update/spin/ saved/bug.schedule");
  const Output output = run("$BUGS --filter spin --regressions saved --executions 1");
  EXPECT_THAT(output, Says(1, "searched afresh"));
}

TEST_F(Replay, StopsInADebuggerWithTheThreadsOwnStack) {
  save("$BUGS --filter use_after_free");
  const std::string replay = "$BUGS --replay saved/bug.schedule --break-at ";
  EXPECT_THAT(run(replay + "1"), Says(2, "gdb --args"));
  EXPECT_EQ(run(replay + "0").exit_code, 1);
  if (run("gdb -nx -batch -ex run --args true").exit_code != 0) GTEST_SKIP() << "no working gdb";
  const std::string step =
      run("$BUGS --replay saved/bug.schedule | awk '$1 ~ /^[0-9]+$/ { n = $1 } END { printf n }'")
          .text;
  const Output stopped = run("gdb -nx -batch -ex run -ex bt --args " + replay + step);
  EXPECT_THAT(stopped.text, HasSubstr("SIGTRAP")) << stopped;
  EXPECT_THAT(stopped.text, HasSubstr("FreeingStack::pop")) << stopped;
}

}  // namespace
}  // namespace linsift::subjects
