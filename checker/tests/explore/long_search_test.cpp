// Checkpoints, and `linsift merge`.
#include "explore/subject.h"

namespace linsift::subjects {
namespace {

using testing::HasSubstr;

const std::string kSearch = "FIXED=1 $BUGS --json --mode exhaustive --filter aba --calls 4";
const std::string kMerge = "'" CLI "' merge ";

using Checkpoint = SubjectTest;

TEST_F(Checkpoint, LetsShortRunsAddUpToTheWholeSearch) {
  // On more threads one scenario has most of the executions, and only whole ones are kept.
  const std::string search = kSearch + " --threads 2";
  const Output whole = run(search);
  const std::string part = search + " --checkpoint saved --executions " +
                           std::to_string(std::stoi(whole["executions"]) * 3 / 4);
  EXPECT_THAT(run(part), Says(3, "budget"));
  const Output rest = run(part + " --jobs 2");
  EXPECT_THAT(rest, Says(0, "from its checkpoint"));
  EXPECT_EQ(rest["executions"], whole["executions"]);
  EXPECT_EQ(run(part)["message"], rest["message"]);
}

TEST_F(Checkpoint, SurvivesAKill) {
  const std::string search =
      "env FIXED=1 $BUGS --json --mode exhaustive --filter aba --calls 6 --checkpoint saved";
  // The file grows once it holds a unit.
  run(search + " & until [ -s saved ]; do sleep 0.01; done; size=$(wc -c <saved); " +
      "while [ $(wc -c <saved) = $size ]; do sleep 0.01; done; kill -KILL $!");
  EXPECT_THAT(run(search + " --executions 1"), Says(3, "from its checkpoint"));
}

TEST_F(Checkpoint, FindsAFailureAgain) {
  const std::string search = "$BUGS --mode exhaustive --filter lost_update --checkpoint saved";
  EXPECT_EQ(run(search).exit_code, 1);
  EXPECT_EQ(run(search).exit_code, 1);
}

TEST_F(Checkpoint, RefusesAndKeepsAFileThatIsNotItsOwn) {
  const std::string search = " --mode exhaustive --filter winner --checkpoint ";
  ASSERT_EQ(run("$BUGS" + search + "saved").exit_code, 0);
  const std::string saved = read("saved");
  EXPECT_THAT(run("$BUGS --memory weak" + search + "saved"), Says(2, "other flags"));
  EXPECT_THAT(run("$RACES" + search + "saved"), Says(2, "another binary"));
  EXPECT_EQ(read("saved"), saved);
  EXPECT_THAT(run("echo >>saved; $BUGS" + search + "saved"), Says(2, "damaged"));
  EXPECT_THAT(run("echo notes >mine; $BUGS" + search + "mine"), Says(2, "not a checkpoint"));
  EXPECT_EQ(read("mine"), "notes\n");
  EXPECT_THAT(run("$BUGS" + search + "absent/saved"), Says(2, "cannot write"));
}

class Merge : public SubjectTest {
 protected:
  void run_shards(const std::string& search) {
    for (const std::string index : {"1", "2", "3"}) {
      run(std::string(search).append(" --shard ").append(index).append("/3 >").append(index));
    }
  }
};

TEST_F(Merge, GivesTheVerdictOfTheWhole) {
  run_shards(kSearch);
  EXPECT_THAT(read("2"), HasSubstr("only this shard's part"));
  const Output merged = run(kMerge + "--json 3 1 2 2");
  EXPECT_THAT(merged, Says(0, "complete in"));
  const Output whole = run(kSearch);
  for (const char* key : {"executions", "complete", "calls"}) {
    EXPECT_EQ(merged[key], whole[key]) << key;
  }
}

TEST_F(Merge, IsInconclusiveIfAShardIsMissingOrDiffers) {
  run_shards(kSearch);
  EXPECT_THAT(run(kMerge + "1 3 3"), Says(3, "no result of shard 2 of 3"));
  EXPECT_THAT(run("head -c 99 2 >cut; " + kMerge + "1 cut 3"), Says(3, "no result of shard 2"));
  const auto with_second = [&](const std::string& search) {
    return run(search + " --shard 2/3 >other; " + kMerge + "1 other 3");
  };
  EXPECT_THAT(with_second(kSearch + " --memory weak"), Says(3, "different settings"));
  EXPECT_THAT(with_second(kSearch + " --executions 5"), Says(3, "budget"));
  EXPECT_THAT(with_second("FIXED=1 $RACES --json --mode exhaustive --filter aba --calls 4"),
              Says(3, "different binaries"));
  EXPECT_THAT(run(": >empty; " + kMerge + "empty"), Says(3, "no file holds"));
  EXPECT_THAT(run(kMerge + "."), Says(2, "cannot read"));
}

TEST_F(Merge, NoticesATestThatNoShardReached) {
  run_shards("FIXED=1 $BUGS --json --executions 300 --filter 'lost_*'");
  EXPECT_EQ(run(kMerge + "1 2 3").exit_code, 0);
  EXPECT_THAT(run("head -qn1 1 2 3 | " + kMerge + "-"), Says(3, "no shard has a result"));
}

TEST_F(Merge, FailsIfAnyShardDoes) {
  run_shards("$BUGS --json --mode exhaustive --calls 3 --filter lost_update");
  EXPECT_THAT(run(kMerge + "1 2 3 absent"), Says(1, "FAILED lost_update (not-linearizable)"));
}

}  // namespace
}  // namespace linsift::subjects
