// What the report makes of failures that are put together by hand: hostile, huge or incomplete.
#include "terminal/report.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "results/findings.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

using scheduler::AccessKind;
using scheduler::Event;
using testing::HasSubstr;
using testing::Not;

Event event(std::uint32_t number, int thread, AccessKind kind, int line = 0) {
  Event made;
  made.number = number;
  made.thread = thread;
  made.operation = thread - 1;
  made.kind = kind;
  if (line == 0) return made;
  made.place = "count_";
  made.read = "0";
  made.written = "1";
  made.frames = {{"Counter::add", {"/nowhere/counter.h", line}}};
  return made;
}

// Two threads add 1, and both get 0.
Failure lost_update() {
  Failure failure;
  Evidence& shrunk = failure.shrunk;
  shrunk.scenario.columns = {{{0, {1}}}, {{0, {1}}}};
  shrunk.observed = {{1, 4, 0}, {2, 3, 0}};
  shrunk.preemptions = 1;
  shrunk.history.names = {"add"};
  shrunk.history.operations = {{{1}, 0, 1, 4, 1}, {{1}, 0, 2, 3, 2}};
  failure.shown.test = failure.shown.model = "counter";
  failure.shown.scenario = "; add(1) | add(1) ;";
  failure.shown.calls = {"add(1)", "add(1)"};
  failure.shown.returns = {detail::Returns::kOther, detail::Returns::kOther};
  failure.shown.actions = {0, 1};
  failure.explanation.emplace().culprit = 0;
  failure.explanation->possible = {1};
  failure.trace.emplace().events = {
      event(1, 1, AccessKind::kCall),     event(2, 1, AccessKind::kLoad, 1),
      event(3, 2, AccessKind::kCall),     event(4, 2, AccessKind::kLoad, 1),
      event(5, 2, AccessKind::kStore, 2), event(6, 2, AccessKind::kReturn),
      event(7, 1, AccessKind::kStore, 2), event(8, 1, AccessKind::kReturn)};
  failure.trace->events[2].preempted = true;
  return failure;
}

std::vector<FailureKind> all_kinds() {
  std::vector<FailureKind> kinds;
  for (int i = 0; i <= static_cast<int>(FailureKind::kObstruction); ++i) {
    kinds.push_back(static_cast<FailureKind>(i));
  }
  return kinds;
}

TEST(Report, UsersTextStaysText) {
  const std::string evil = "</script><img src=x>\x1b[2J\r\n'\"\xff\xe2\x80\xae.";
  const std::string file = testing::TempDir() + std::to_string(getpid()) + "\x1b<img src=x>.h";
  std::ofstream(file) << "a" << evil << "\n" << evil;

  Failure failure = lost_update();
  Presentation& shown = failure.shown;
  shown.test = shown.model = shown.scenario = failure.shrunk.message = evil;
  failure.shrunk.schedule = failure.explanation->sentence = evil;
  failure.shrunk.history.names = {evil};
  failure.shrunk.observed[0].result = evil;
  failure.explanation->possible = {evil};
  failure.explanation->prefix = {{1, evil}};
  failure.saved = {"", evil, evil, evil, evil};
  shown.calls = shown.command = {evil, evil};
  shown.hint = {evil, {evil}, evil, {evil}};
  scheduler::Trace& trace = *failure.trace;
  for (Event& each : trace.events) {
    each.place = each.read = each.written = evil;
    each.frames = {{evil, {file, 1}}, {evil, {}}};
  }
  trace.events[3].missed = trace.allocated = trace.freed = 2;
  trace.race = {trace.events[4], trace.events[1]};
  trace.waits = {{trace.events[1], true}, {trace.events[3], false, 1}};
  trace.failure = trace.events[1].frames;

  for (const FailureKind kind : all_kinds()) {
    failure.kind = kind;
    std::istringstream text(report_text(failure, false));
    for (std::string line; std::getline(text, line);) EXPECT_EQ(histories::printable(line), line);
    EXPECT_THAT(text.str(), HasSubstr("a</script><img src=x>\\x1b[2J"));  // The source line.
    EXPECT_EQ(histories::printable(headline(failure)), headline(failure));
    const std::string page = report_page(failure);
    EXPECT_EQ(page.find("<img src=x>"), page.npos);
    EXPECT_EQ(page.find_first_of("\x1b\xff"), page.npos);
  }
  std::filesystem::remove(file);
}

TEST(Report, TheCommandAndTheLineToPasteAreQuoted) {
  Failure failure = lost_update();
  failure.shown.command = {"./my test", "--replay", "$(x).schedule"};
  failure.shown.scenario = R"x(put("a\"??/") | get("b"))x";
  const std::string text = report_text(failure, false);
  EXPECT_THAT(text, HasSubstr("  './my test' --replay '$(x).schedule'\n"));
  EXPECT_THAT(text, HasSubstr(R"x(test.scenario("put(\"a\\\"?\?/\") | get(\"b\")");)x"));
}

TEST(Report, EveryKindHasAHeadlineWithNoEvidenceAtAll) {
  std::set<std::string> headlines;
  for (const FailureKind kind : all_kinds()) {
    Failure failure;
    failure.kind = kind;
    headlines.insert(headline(failure));
    EXPECT_EQ(report_text(failure, false), headline(failure) + ".\n");
    EXPECT_FALSE(faulty_line(failure));
  }
  EXPECT_EQ(headlines.size(), all_kinds().size());
}

TEST(Report, RealThreadsGetATimelineAndARate) {
  Failure failure = lost_update();
  failure.trace.reset();
  failure.shrunk.preemptions.reset();
  failure.rate = {1234, 10000};
  const std::string text = report_text(failure, false);
  EXPECT_THAT(text, HasSubstr("failed in 1,234 of 10,000 rounds"));
  EXPECT_THAT(text, HasSubstr("Timeline\n  thread 1"));
  EXPECT_THAT(text, Not(HasSubstr("preemption")));
}

TEST(Report, AMoveOfAnOperationThatReturnedLaterHasNoResult) {
  Failure failure = lost_update();
  failure.explanation->prefix = {{1, "1"}};
  EXPECT_THAT(report_text(failure, false), HasSubstr("add(1) -> 0   leaves 1"));
  failure.explanation->culprit = 1;
  failure.explanation->prefix = {{0, "1"}};
  EXPECT_THAT(report_text(failure, false), HasSubstr("add(1) (still running)   leaves 1"));
}

TEST(Report, AScheduleThatWasNotSavedIsPrinted) {
  Failure failure = lost_update();
  failure.shrunk.schedule = "first line\nsecond line\n";
  EXPECT_THAT(report_text(failure, false), Not(HasSubstr("first line")));
  failure.saved.error = "cannot write out/";
  EXPECT_THAT(report_text(failure, false), testing::EndsWith("\nfirst line\nsecond line\n"));
}

TEST(Report, SaysHowToGetLines) {
  Failure failure = lost_update();
  EXPECT_THAT(report_text(failure, false), Not(HasSubstr(" -g ")));
  failure.trace->lines_missing = true;
  for (Event& each : failure.trace->events) each.frames = {{"Counter::add", {}}};
  EXPECT_THAT(report_text(failure, false), HasSubstr(" -g "));
  EXPECT_THAT(report_text(failure, false), HasSubstr("in Counter::add"));
}

TEST(Report, FilesOfOneNameAreToldApart) {
  Failure failure = lost_update();
  failure.trace->events[1].frames[0].source.file = "/some/other/counter.h";
  EXPECT_THAT(report_text(failure, false), HasSubstr(" other/counter.h:1"));
  EXPECT_THAT(report_text(lost_update(), false), HasSubstr(" counter.h:1"));
}

TEST(Report, AVeryLongExecutionKeepsBothEnds) {
  Failure failure = lost_update();
  for (int i = 9; i <= 20000; ++i) {
    failure.trace->events.push_back(event(i, i % 2 + 1, AccessKind::kStore, i));
  }
  const std::string text = report_text(failure, false);
  EXPECT_LT(std::ranges::count(text, '\n'), 400);
  EXPECT_THAT(text, HasSubstr("counter.h:1\n"));
  EXPECT_THAT(text, HasSubstr("counter.h:20000\n"));
}

TEST(Report, BlamesWhereThePreemptedThreadWentOn) {
  EXPECT_EQ(faulty_line(lost_update()), (scheduler::SourceLine{"/nowhere/counter.h", 2}));
}

TEST(Color, AddsNothingButEscapes) {
  std::string colored = report_text(lost_update(), true);
  ASSERT_THAT(colored, HasSubstr("\x1b[1;31m<-- impossible\x1b[0m"));
  for (std::size_t at = 0; (at = colored.find('\x1b')) != colored.npos;) {
    colored.erase(at, colored.find('m', at) - at + 1);
  }
  EXPECT_EQ(colored, report_text(lost_update(), false));
}

TEST(Color, IsOnlyForATerminalThatWantsIt) {
  std::FILE* terminal = fdopen(posix_openpt(O_RDWR | O_NOCTTY), "w");
  std::FILE* file = std::tmpfile();
  ASSERT_NE(terminal, nullptr);
  setenv("TERM", "xterm", 1);
  setenv("NO_COLOR", "", 1);
  EXPECT_TRUE(wants_color(terminal));
  EXPECT_FALSE(wants_color(file));
  setenv("NO_COLOR", "1", 1);
  EXPECT_FALSE(wants_color(terminal));
  unsetenv("NO_COLOR");
  setenv("TERM", "dumb", 1);
  EXPECT_FALSE(wants_color(terminal));
  std::fclose(terminal);
  std::fclose(file);
}

}  // namespace
}  // namespace linsift::checker
