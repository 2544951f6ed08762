// --break-at in gdb, with the script that it saves.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/shell.h"

namespace linsift {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST(Debugger, SelectsTheUsersFrameAndVisitsOtherThreads) {
  const Shell shell;
  if (shell.run("gdb -nx -batch -ex 'python import gdb' -ex run true").code != 0) {
    GTEST_SKIP() << "no gdb that has Python and can trace";
  }
  // It stops at the free in pop(), while push() is preempted.
  const Shell::Result result = shell.run("faults=" + histories::shell_quote(FAULTS) + R"sh(
      "$faults" --filter stack --scenario '; push(1) | pop() ;' --strategy dfs --out . >report
      step=$(sed -n 's/^ *\([0-9]*\) *free node.*/\1/p' report)
      replay=("$faults" --replay "$(ls stack-*[0-9a-f].schedule)" --break-at "$step" --out .)
      "${replay[@]}" 2>&1
      gdb -nx -batch -x threads-*.gdb -ex run -ex 'echo here:' -ex frame -ex 'linsift threads' \
        -ex 'linsift thread 1' -ex 'echo pushing:' -ex 'print node->value' -ex 'linsift thread 9' \
        -ex continue --args "${replay[@]}" 2>&1)sh");
  EXPECT_THAT(result.out, ContainsRegex("put `gdb -x ./threads-[0-9a-f]*.gdb --args`"));
  EXPECT_THAT(result.out,
              ContainsRegex("here:#[0-9]+ [^\n]*Stack::pop[^\n]*\n[0-9]+\t *delete node;"));
  EXPECT_THAT(
      result.out,
      ContainsRegex("\n  thread 1  [^\n]*Stack::push[^\n]*\n[*] thread 2  [^\n]*Stack::pop"));
  EXPECT_THAT(result.out, HasSubstr("pushing:$1 = 1"));
  EXPECT_THAT(result.out, HasSubstr("Give a number"));
  EXPECT_THAT(result.out, HasSubstr("FAILED stack (use-after-free)"));
}

}  // namespace
}  // namespace linsift
