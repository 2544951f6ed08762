// No result is lost in silence.
#include "explore/subject.h"

namespace linsift::subjects {
namespace {

using testing::HasSubstr;
using testing::Not;

using LostResults = SubjectTest;

const std::string kPasses = "$TROUBLES --filter fine --executions 10 ";
const std::string kFails = "$TROUBLES --filter exception ";

TEST_F(LostResults, AWriteToStandardOutputThatFailsExits2) {
  EXPECT_EQ(run(kPasses + ">/dev/null").exit_code, 0);
  for (const std::string flags : {"", "--json", "--list", "--help"}) {
    EXPECT_THAT(run(kPasses + flags + " >/dev/full"), Says(2, "cannot write to standard output"));
  }
  EXPECT_EQ(run(kFails + ">/dev/full").exit_code, 2);
  EXPECT_EQ(run(kPasses + ">&-").exit_code, 2);
  // A pipe whose reader has gone.
  EXPECT_EQ(run("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; " + kPasses + ">&4").exit_code, 2);
}

TEST_F(LostResults, JsonSaysThatAFailureWasNotSavedAndHoldsItsSchedule) {
  EXPECT_EQ(run(kFails + "--json")["unsaved"], "null");
  const Output output = run("touch file; " + kFails + "--json --out file/below");
  EXPECT_EQ(output.exit_code, 1);
  EXPECT_THAT(output["unsaved"], HasSubstr("could not be saved"));
  EXPECT_EQ(run("cat >a.schedule <<'END'\n" + output["schedule_text"] + "END\n" +
                "$TROUBLES --replay a.schedule")
                .exit_code,
            1);
}

TEST_F(LostResults, AJunitDirectoryKeepsEveryRun) {
  run(kFails + "--junit reports/; " + kPasses + "--junit reports/");
  EXPECT_THAT(run("cat reports/*e.xml").text, HasSubstr("<failure"));
  EXPECT_THAT(run("cat reports/*-2.xml").text, HasSubstr(R"(failures="0" errors="0")"));
}

TEST_F(LostResults, ARunThatIsKilledLeavesNoGreenFile) {
  run(kPasses + "--junit a.xml");
  EXPECT_THAT(read("a.xml"), Not(HasSubstr("<error")));
  run("$TROUBLES --filter fine --time 10m --junit a.xml & "
      "until grep -qs \"^PPid:.$!$\" /proc/[0-9]*/status; do sleep 0.01; done; "
      "kill -KILL $!; wait $!");
  EXPECT_THAT(read("a.xml"), HasSubstr(R"(tests="1" failures="0" errors="1")"));
}

}  // namespace
}  // namespace linsift::subjects
