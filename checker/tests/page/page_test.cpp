// The page, in headless Chromium: the one named by LINSIFT_CHROMIUM, or `chromium` on PATH.
#include "page/page.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "support/shell.h"

namespace linsift::checker {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Threads take turns to push 0, 1, 2..., each push overlapping the next.
History pushes(std::uint32_t count, int threads) {
  History history;
  for (std::uint32_t i = 0; i < count; ++i) {
    history.operations.push_back({.args = {i},
                                  .result = {},
                                  .call = 2 * std::int64_t{i},
                                  .ret = 2 * std::int64_t{i} + 3,
                                  .thread = static_cast<int>(i % threads),
                                  .name = history.intern("push"),
                                  .line = i + 1});
  }
  return history;
}

Page failing_at(std::uint32_t culprit) {
  Page page;
  page.title = "test";
  Explanation& explanation = page.explanation.emplace();
  explanation.culprit = culprit;
  explanation.possible = {41};
  explanation.possible_is_full = true;
  explanation.excerpt_sources = {0, culprit};
  explanation.prefix = {{culprit - 2, "[one]"}, {culprit - 1, "[one, two]"}};
  explanation.state_before_prefix = "[]";
  return page;
}

class Browser : public testing::Test {
 protected:
  void SetUp() override {
    if (shell_.run("command -v \"${LINSIFT_CHROMIUM:-chromium}\"").code != 0) {
      GTEST_SKIP() << "no Chromium";
    }
  }

  // Loads the page, runs `actions` (see driver.js), and returns their notes, a line each.
  std::string visit(const std::string& html, const std::string& actions, bool dark = false,
                    int width = 1280) {
    shell_.write("page.html", absl::StrCat(html, "<script>", shell_.read(FIXTURES "driver.js"),
                                           actions, "; finish();</script>"));
    const Shell::Result result = shell_.run(absl::StrCat(
        "timeout 200 \"${LINSIFT_CHROMIUM:-chromium}\" --headless --disable-gpu --disable-quic "
        "--no-first-run --disable-background-networking --disable-component-update --disable-sync "
        "--host-resolver-rules='MAP * ~NOTFOUND' "
        "--user-data-dir=\"$PWD/profile\" --enable-logging=stderr --window-size=",
        width, ",900 ", geteuid() == 0 ? "--no-sandbox " : "",
        "--blink-settings=preferredColorScheme=", dark ? 0 : 1,
        " --dump-dom \"file://$PWD/page.html\""));
    EXPECT_THAT(result.out.substr(0, 5000), HasSubstr("\ndone=true\n")) << result.err;
    for (const absl::string_view line : absl::StrSplit(result.err, '\n')) {
      if (absl::StrContains(line, ":CONSOLE")) absl::StrAppend(&console_, line, "\n");
    }
    return result.out.substr(0, 5000);
  }

  void TearDown() override { EXPECT_EQ(console_, ""); }

  Shell shell_;
  std::string console_;
};

TEST_F(Browser, ShowsAFailureAndItsInterleavingByKeyboard) {
  Page page = failing_at(2);
  page.steps = {{1, "load head_", "a.h", 2, 1}, {1, "store head_", "a.h", 3, 1}, {0, "yield"}};
  page.sources["a.h"] = "first\r\n\tsecond\nthird\n" + std::string(50, '\n') + "far away";
  const std::string html = render_page(page, pushes(4, 2));
  EXPECT_THAT(html, Not(HasSubstr("far away")));
  const std::string seen = visit(html, R"(
      note('opens', shown('detail')); note('red', painted('--culprit'));
      note('hover', hoverAlongTopLane());
      press('ArrowLeft'); note('left', chosen('order'));
      press('ArrowUp'); note('up', shown('detail'));
      press('f'); note('back', chosen('order'));
      document.getElementById('steps').focus();
      press('ArrowDown'); note('source', chosen('source'));
      document.getElementById('next-switch').click(); note('switch', chosen('steps'));
      note('background', getComputedStyle(document.body).backgroundColor))");
  EXPECT_THAT(seen, ContainsRegex("opens=push.2.[^\n]*could have answered 41[.]"));
  EXPECT_THAT(seen, HasSubstr("red=true"));
  EXPECT_THAT(seen, ContainsRegex("hover=push.0.[^|]*State before: \\[\\], after: \\[one\\]"));
  EXPECT_THAT(seen, HasSubstr("left=2 1 push(1) [one, two]"));
  EXPECT_THAT(seen, HasSubstr("up=push(0)"));
  EXPECT_THAT(seen, HasSubstr("back=stops 0 push(2)"));
  EXPECT_THAT(seen, HasSubstr("source=3 third"));
  EXPECT_THAT(seen, HasSubstr("switch=3 0 yield"));
  EXPECT_THAT(seen, HasSubstr("background=rgb(246, 247, 249)"));
}

TEST_F(Browser, OpensALongHistoryAtItsFailureAndZooms) {
  const std::string seen = visit(render_page(failing_at(70'000), pushes(100'000, 40)), R"(
      note('opens', shown('detail')); note('red', painted('--culprit')); note('near', shown('range'));
      press('0'); note('all', shown('range'));
      document.getElementById('only-excerpt').click(); note('excerpt', shown('range')))");
  EXPECT_THAT(seen, HasSubstr("opens=push(70000)"));
  EXPECT_THAT(seen, HasSubstr("red=true"));
  EXPECT_THAT(seen, ContainsRegex("near=[0-9]{1,2} of 100,000"));
  EXPECT_THAT(seen, HasSubstr("all=100,000 of 100,000"));
  EXPECT_THAT(seen, HasSubstr("excerpt=2 of 100,000"));
}

TEST_F(Browser, KeepsHostileTextAsTextInTheDark) {
  const std::string hostile = "</script><!--<img src=x onerror=f()>{{data}}\"'\x1b\xff";
  History history = pushes(1, 1);
  history.names[0] = hostile;
  Page page{hostile,
            Page::Outcome::kPassed,
            hostile,
            hostile,
            Explanation(),
            {{0, hostile, hostile, 1, 0}},
            {{hostile, hostile}},
            {{hostile, hostile}}};
  page.explanation->prefix = {{0, hostile}};
  const std::string seen = visit(render_page(page, history), R"js(
      const text = '<' + '/script><' + '!--<img src=x onerror=f()>{{data}}"\'\\x1b\\xff';
      const ids = ['title', 'sentence', 'detail', 'order', 'steps', 'source', 'notes'];
      note('mangled', ids.filter((id) => !shown(id).includes(text)).length);
      note('images', document.images.length); note('red', painted('--culprit'));
      note('green', painted('--legal'));
      note('background', getComputedStyle(document.body).backgroundColor))js",
                                 /*dark=*/true);
  EXPECT_THAT(seen,
              HasSubstr("mangled=0\nimages=0\nred=false\ngreen=true\nbackground=rgb(18, 21, 26)"));
}

// Thread 0 frees a node in push(0), and thread 1 uses it in push(1), after 40 steps of no interest.
Page use_after_free() {
  using Mark = Page::Step::Mark;
  Page page;
  page.steps = {{1, "call push(1)", "", 0, 1},
                {1, "load head_", "a.h", 1, 1, 0, Mark::kPreempted, "then preempted"},
                {0, "call push(0)", "", 0, 0}};
  page.steps.insert(page.steps.end(), 40,
                    {0, "load a_member_with_a_long_name.next -> &node#1 (acquire)",
                     "a_header_with_a_rather_long_name.h", 1234, 0});
  page.steps.push_back({0, "free node#1", "a.h", 2, 0, 0, Mark::kInvolved, "freed here"});
  page.steps.push_back({0, "return from push(0)", "", 0, 0});
  page.steps.push_back({1, "read node#1.next", "a.h", 3, 1, 0, Mark::kCulprit, "freed at step 44"});
  page.sources["a.h"] = "first\nsecond\nthird " + std::string(200, 'x') + "\n";
  return page;
}

TEST_F(Browser, OpensTheStepsAtTheFaultAndKeepsThemWithTheTimeline) {
  const std::string seen = visit(render_page(use_after_free(), pushes(2, 2)), R"(
      note('opens', chosen('steps')); note('visible', inView('#steps [aria-current]'));
      note('red', painted('--culprit'));
      for (const mark of ['culprit', 'involved', 'preempted']) note(mark, rowsOf('steps', mark));
      clickTopLane(); note('bar', chosen('steps'));
      click('next-step'); note('return', chosen('source'));
      click('to-failure'); note('back', chosen('steps')); note('detail', shown('detail'));
      document.getElementById('steps').focus(); press('Home'); note('call', chosen('source'));
      press('f'); note('key', chosen('steps')))");
  EXPECT_THAT(
      seen,
      HasSubstr("opens=46 1 read node#1.next freed at step 44 a.h:3\nvisible=true\nred=true"));
  EXPECT_THAT(seen, HasSubstr("culprit=46\ninvolved=44\npreempted=2\n"));
  EXPECT_THAT(seen, HasSubstr("bar=44 0 free node#1"));
  EXPECT_THAT(seen, HasSubstr("return=2 second"));
  EXPECT_THAT(seen, ContainsRegex("back=46 [^\n]*\ndetail=push.1."));
  EXPECT_THAT(seen, HasSubstr("call=1 first\nkey=46"));
}

TEST_F(Browser, GoesToTheFailureOfAProgram) {
  const std::string seen = visit(render_page(use_after_free(), {}), R"(
      press('Home'); note('first', chosen('steps')); note('source', shown('source'));
      click('to-failure'); note('back', chosen('steps'));
      press('ArrowUp'); note('up', chosen('steps')))");
  EXPECT_THAT(seen,
              HasSubstr("first=1 1 call push(1)\nsource=This step has no source line.\nback=46"));
  EXPECT_THAT(seen, HasSubstr("up=45"));
}

TEST_F(Browser, CutsOffNoColumn) {
  Page page = use_after_free();
  page.explanation = failing_at(2).explanation;
  page.explanation->prefix[0].state = "[" + std::string(150, '7') + "]";
  for (const int width : {960, 1440}) {
    EXPECT_THAT(visit(render_page(page, pushes(4, 2)), R"(
        const panels = [document.documentElement, ...document.querySelectorAll('.scroll')];
        note('cut', panels.filter((panel) => panel.scrollWidth > panel.clientWidth).length);
        note('wide', document.querySelector('#steps td:nth-child(3)').offsetWidth > 300))",
                      /*dark=*/false, width),
                HasSubstr("cut=0\nwide=true"));
  }
}

TEST_F(Browser, ShowsValuesAsTheyAre) {
  History history = pushes(4, 2);
  history.names = {"rehash", "try_lock"};
  history.operations[1].args = {"a  b"};
  history.operations[2].name = 1;
  Page page = failing_at(2);
  page.returns_nothing = {true, false};
  page.reasons = {"\"c  d\" is lost."};
  page.explanation->key = "7";
  page.weak_memory = true;
  const std::string actions = R"(
      const exact = (id) => document.getElementById(id).innerText.replace(/[\t\n]+/g, '|');
      note('order', exact('order')); note('reasons', exact('reasons'));
      press('ArrowLeft'); note('detail', exact('detail'));
      note('heading', shown('order-heading'));
      note('weak', document.body.innerText.includes('Under weak memory')))";
  const std::string seen = visit(render_page(page, history), actions);
  EXPECT_THAT(seen, HasSubstr("|rehash(\"a  b\")|[one, two]|stops|0|try_lock(2) -&gt; null|"));
  EXPECT_THAT(seen, HasSubstr("reasons=\"c  d\" is lost.\ndetail=rehash(\"a  b\") thread 1"));
  EXPECT_THAT(seen, HasSubstr("heading=The longest legal order of key 7\nweak=true"));
  EXPECT_THAT(visit(render_page(failing_at(2), history), actions),
              HasSubstr("heading=The longest legal order\nweak=false"));
}

TEST_F(Browser, KeepsTheKeysAlive) {
  const std::string seen = visit(render_page(failing_at(2), pushes(4, 2)), R"(
      const order = document.getElementById('order');
      order.focus(); press('Home'); note('home', chosen('order'));
      document.getElementById('timeline').focus(); press('End');
      note('outside', order.querySelector('[aria-current]') === null);
      order.focus(); press('ArrowDown'); press('ArrowDown'); note('down', chosen('order'));
      click('zoom-in'); press('ArrowLeft'); note('zoomed', shown('detail'));
      click('to-failure'); press('ArrowRight'); note('failure', shown('detail')))");
  EXPECT_THAT(seen, HasSubstr("home=1 0 push(0) [one]\noutside=true\ndown=2 1 push(1)"));
  EXPECT_THAT(seen, HasSubstr("zoomed=push(0)"));
  EXPECT_THAT(seen, HasSubstr("failure=push(3)"));
}

TEST_F(Browser, CopiesTheCommand) {
  Page page;
  page.notes = {{"Where", "here"}, {"Replay", "  run --replay 'a  b'\n", true}};
  EXPECT_THAT(visit(render_page(page, {}), R"(
      navigator.clipboard.writeText = async (text) => note('copied', text);
      const buttons = document.querySelectorAll('#notes button');
      note('buttons', buttons.length); buttons[0].click())"),
              HasSubstr("buttons=1\ncopied=run --replay 'a  b'\n"));
}

// Also the control for the other tests: an error in the console is noticed.
TEST_F(Browser, ShowsAProgramWithNoHistory) {
  Page page;
  page.notes = {{"Replay", "run --replay x"}};
  const std::string seen = visit(render_page(page, {}), R"(
      note('page', document.body.innerText.replace(/\s+/g, ' ').trim()); console.error('planted'))");
  EXPECT_THAT(seen, HasSubstr("page=Replay run --replay x\n"));
  EXPECT_THAT(console_, HasSubstr("planted"));
  EXPECT_THAT(std::exchange(console_, ""), Not(HasSubstr("Uncaught")));
}

}  // namespace
}  // namespace linsift::checker
