// linsift::gtest_main: explores each case of an existing GoogleTest program. It is compiled by the
// user's project, against the user's GoogleTest.
//
// Only RUN_ALL_TESTS can run a case, so each execution calls it with a filter for one. Its own
// bookkeeping is unsimulated, and a listener turns simulation on for the user's code.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "linsift/detail/frameworks.h"
#include "linsift/detail/unchanged.h"
#include "linsift/require.h"

namespace {

using linsift::detail::Case;
using linsift::detail::simulate;

class SimulationSwitch final : public testing::EmptyTestEventListener {
  void OnEnvironmentsSetUpStart(const testing::UnitTest& /*all*/) override { simulate(true); }
  void OnEnvironmentsSetUpEnd(const testing::UnitTest& /*all*/) override { simulate(false); }
  void OnTestSuiteStart(const testing::TestSuite& /*suite*/) override { simulate(true); }
  void OnTestSuiteEnd(const testing::TestSuite& /*suite*/) override { simulate(false); }
  void OnEnvironmentsTearDownStart(const testing::UnitTest& /*all*/) override { simulate(true); }
  void OnEnvironmentsTearDownEnd(const testing::UnitTest& /*all*/) override { simulate(false); }
  // CTest knows a skipped case by these words.
  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (part.skipped()) linsift::observe(std::string("[  SKIPPED ] ") + part.summary());
  }
};

void enter_worker() {
  linsift::detail::enter_worker<void>();
  testing::UnitTest::GetInstance()->listeners().Append(new SimulationSwitch);
  for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_SHARD_STATUS_FILE",
                           "TEST_PREMATURE_EXIT_FILE"}) {
    unsetenv(name);
  }
}

void select_case(const std::string& name) { testing::GTEST_FLAG(filter) = name; }

void run_selected() { linsift::require(RUN_ALL_TESTS() == 0, "GoogleTest reported a failure"); }

// GoogleTest applies its filter only when it runs or lists the cases.
void list_quietly() {
  std::fflush(stdout);
  const int output = dup(STDOUT_FILENO);
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  testing::GTEST_FLAG(list_tests) = true;
  [[maybe_unused]] const int status = RUN_ALL_TESTS();
  testing::GTEST_FLAG(list_tests) = false;
  std::fflush(stdout);
  dup2(output, STDOUT_FILENO);
  close(output);
  close(nowhere);
}

std::vector<Case> registered_cases(bool all_selected) {
  list_quietly();
  const testing::UnitTest& unit = *testing::UnitTest::GetInstance();
  std::vector<Case> cases;
  for (int s = 0; s < unit.total_test_suite_count(); ++s) {
    const testing::TestSuite& suite = *unit.GetTestSuite(s);
    for (int t = 0; t < suite.total_test_count(); ++t) {
      const testing::TestInfo& test = *suite.GetTestInfo(t);
      const std::string name = std::string(suite.name()) + "." + test.name();
      cases.push_back({name,
                       test.file(),
                       test.line(),
                       all_selected || test.should_run(),
                       {"--gtest_filter=" + name}});
      if (name.find("DISABLED_") == std::string::npos) continue;
      cases.back().arguments.emplace_back("--gtest_also_run_disabled_tests");
    }
  }
  return cases;
}

// Where --gtest_output=xml[:PATH] would have written, which is empty for any other format.
std::string xml_path(const std::string& output) {
  if (output == "xml") return "test_detail.xml";
  return output.starts_with("xml:") ? output.substr(4) : "";
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (!linsift::detail::has_scheduler() || testing::GTEST_FLAG(list_tests)) return RUN_ALL_TESTS();

  const std::string output = std::exchange(testing::GTEST_FLAG(output), "");
  const std::string junit = xml_path(output);
  if (junit.empty() && !output.empty()) {
    std::fputs("linsift: --gtest_output takes only xml here; for JSON, give --json\n", stderr);
    return 2;
  }
  std::vector<const char*> words(argv, argv + argc);
  if (!junit.empty()) words.insert(words.begin() + 1, {"--junit", junit.c_str()});
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_xml_generator());
  testing::GTEST_FLAG(repeat) = 1;
  testing::GTEST_FLAG(shuffle) = false;
  testing::GTEST_FLAG(catch_exceptions) = false;  // linsift says where one was thrown.
  const bool wants_help = std::count(argv, argv + argc, std::string("--help")) > 0;
  return linsift::detail::run_cases(words, registered_cases(wants_help),
                                    {enter_worker, select_case, run_selected});
}
