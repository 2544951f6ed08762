#include "strategies/thread_set.h"

#include <gtest/gtest.h>

#include <bitset>
#include <vector>

namespace linsift::scheduler {
namespace {

using Plain = std::bitset<kMaxThreads>;

void expect_same(const ThreadSet& set, const Plain& plain) {
  std::vector<int> members;
  for (int thread = 0; thread < kMaxThreads; ++thread) {
    ASSERT_EQ(set.has(thread), plain[thread]);
    if (plain[thread]) members.push_back(thread);
  }
  std::vector<int> visited;
  for (const int thread : set) visited.push_back(thread);
  ASSERT_EQ(visited, members);
  ASSERT_EQ(set.size(), plain.count());
  ASSERT_EQ(set.empty(), plain.none());
  ASSERT_EQ(set.has_several(), plain.count() > 1);
  if (members.empty()) return;
  ASSERT_EQ(set.nth(set.size() / 2), members[members.size() / 2]);
  ASSERT_EQ(next_after(set, members.front()), members[1 % members.size()]);
  ASSERT_EQ(next_after(set, members.back()), members.front());
}

TEST(ThreadSet, AgreesWithBitset) {
  Random random(1);
  std::array<ThreadSet, 3> sets;
  std::array<Plain, 3> plain;
  for (int step = 0; step < 20'000; ++step) {
    const auto to = random.below(sets.size());
    const auto from = random.below(sets.size());
    const auto thread = static_cast<int>(random.below(step % 2 == 0 ? 70 : kMaxThreads));
    const auto change = [&](auto& all, auto just, auto below, std::uint64_t how) {
      if (how < 3) all[to] |= just;
      if (how == 3) all[to] &= ~just;
      if (how == 4) all[to] = all[to] | all[from];
      if (how == 5) all[to] = all[to] & all[from];
      if (how == 6) all[to] = all[to] & ~all[from];
      if (how == 7) all[to] = ~all[from];
      if (how == 8) all[to] = below;
    };
    const std::uint64_t how = random.below(9);
    change(sets, only(thread), ThreadSet::below(thread), how);
    change(plain, Plain().set(thread), ~(~Plain() << thread), how);
    ASSERT_NO_FATAL_FAILURE(expect_same(sets[to], plain[to])) << "step " << step;
    ASSERT_EQ(sets[to] == sets[from], plain[to] == plain[from]);
  }
}

}  // namespace
}  // namespace linsift::scheduler
