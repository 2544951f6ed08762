// Rewriting the orders on a line of source, and the patch that git takes.
#include "repair/patch.h"

#include <gtest/gtest.h>

#include "absl/strings/ascii.h"
#include "support/shell.h"

namespace linsift::checker {
namespace {

using scheduler::Mutation;
using enum scheduler::AccessKind;
using enum scheduler::MemoryOrder;

std::string rewritten(const std::string& source, std::vector<Mutation> changes) {
  for (Mutation& change : changes) change.line = 1;
  return with_orders(source, changes).value_or("by hand");
}

TEST(Rewrite, ChangesOnlyTheOrderOfTheOperation) {
  const Mutation load{"", 0, kLoad, kRelaxed, kAcquire};
  const Mutation store{"", 0, kStore, kRelaxed, kRelease};
  const std::string both = "a.store(b.load(memory_order_relaxed), std::memory_order::relaxed);";
  EXPECT_EQ(rewritten(both, {load}),
            "a.store(b.load(memory_order_acquire), std::memory_order::relaxed);");
  EXPECT_EQ(rewritten(both, {store}),
            "a.store(b.load(memory_order_relaxed), std::memory_order::release);");
  EXPECT_EQ(rewritten("__atomic_load_n(&a, __ATOMIC_RELAXED)", {load}),
            "__atomic_load_n(&a, __ATOMIC_ACQUIRE)");
  EXPECT_EQ(rewritten("p->load(kRelaxed)", {load}), "p->load(std::memory_order_acquire)");
  EXPECT_EQ(rewritten("a.store(f(1, ')'), /* relaxed, */\n  memory_order_relaxed);", {store}),
            "a.store(f(1, ')'), /* relaxed, */\n  memory_order_release);");
  EXPECT_EQ(rewritten("a.load(x ? memory_order_seq_cst : memory_order_relaxed)", {load}),
            "a.load(x ? memory_order_seq_cst : memory_order_acquire)");
  EXPECT_EQ(rewritten("a.load()", {{"", 0, kLoad, kSeqCst, kAcquire}}),
            "a.load(std::memory_order_acquire)");
  EXPECT_EQ(
      rewritten("atomic_thread_fence(memory_order_acquire);", {{"", 0, kFence, kAcquire, kSeqCst}}),
      "atomic_thread_fence(memory_order_seq_cst);");
  for (const char* line :
       {"a.load(order)", "// a.load(memory_order_relaxed)", "a.load(memory_order_acquire)",
        "f();\na.load(memory_order_relaxed)", "a.load(memory_order_relaxed", ""}) {
    EXPECT_EQ(rewritten(line, {load}), "by hand") << line;
  }
}

TEST(Rewrite, TellsTheTwoOrdersOfACompareExchangeApart) {
  const Mutation success{"", 0, kCompareExchange, kRelaxed, kRelease};
  const Mutation failure{"", 0, kFailedCompareExchange, kRelaxed, kAcquire};
  const auto call = [](const std::string& orders) {
    return "a.compare_exchange_weak(b, c" + orders + ")";
  };
  const std::string two = call(", memory_order_relaxed, memory_order_relaxed");
  const std::string one = call(", memory_order_relaxed");
  EXPECT_EQ(rewritten(two, {success}), call(", memory_order_release, memory_order_relaxed"));
  EXPECT_EQ(rewritten(two, {success, failure}),
            call(", memory_order_release, memory_order_acquire"));
  EXPECT_EQ(rewritten(one, {success}), call(", memory_order_release"));
  EXPECT_EQ(rewritten(one, {success, failure}),
            call(", memory_order_release, std::memory_order_acquire"));
  EXPECT_EQ(rewritten(call(", memory_order_release"), {failure}),
            call(", memory_order_release, std::memory_order_acquire"));
  // Weakening the one order that is written must not weaken the other unasked.
  EXPECT_EQ(
      rewritten(call(", memory_order_acq_rel"), {{"", 0, kCompareExchange, kAcqRel, kRelease}}),
      call(", memory_order_release, std::memory_order_acquire"));
  EXPECT_EQ(rewritten(call(""), {{"", 0, kCompareExchange, kSeqCst, kAcqRel},
                                 {"", 0, kFailedCompareExchange, kSeqCst, kAcquire}}),
            call(", std::memory_order_acq_rel"));
  EXPECT_EQ(rewritten(call(", order"), {success}), "by hand");
}

TEST(Patch, IsTakenByGit) {
  const Shell shell;
  if (shell.run("command -v git").code != 0) GTEST_SKIP() << "no git";
  const std::string top(
      absl::StripAsciiWhitespace(shell.run("git init -q . && mkdir 'a b' && pwd -P").out));
  const auto text = [](const std::string& order, const std::string& line_end) {
    const std::string load = "x.load(memory_order_" + order + ");";
    std::string lines = load + line_end + "y.load(order);" + line_end + load + line_end;
    for (int i = 0; i < 9; ++i) lines += "f();" + line_end;
    return lines + load;
  };
  shell.write("a b/queue.h", text("relaxed", "\r\n"));
  shell.write("stack.h", text("relaxed", "\n") + "\n");
  std::vector<Mutation> changes;
  for (const char* file : {"/a b/queue.h", "/a b/../stack.h", "/gone.h"}) {
    for (const int line : {1, 2, 3, 13})
      changes.push_back({top + file, line, kLoad, kRelaxed, kAcquire});
  }

  const Patch patch = patch_for(changes);
  EXPECT_EQ(patch.root, top);
  EXPECT_EQ(patch.by_hand.size(), 6U);
  shell.write("fix.patch", patch.text);
  const Shell::Result applied = shell.run("git apply fix.patch");
  ASSERT_EQ(applied.code, 0) << applied.err << patch.text;
  EXPECT_EQ(shell.read("a b/queue.h"), text("acquire", "\r\n"));
  EXPECT_EQ(shell.read("stack.h"), text("acquire", "\n") + "\n");
}

}  // namespace
}  // namespace linsift::checker
