// The monitors against brute force on short histories, and against the search on longer ones.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <ostream>
#include <vector>

#include "decide/checker.h"
#include "decide/monitoring.h"
#include "linsift/random.h"
#include "models/catalog.h"
#include "monitors/samples.h"
#include "support/brute_force.h"
#include "support/generator.h"
#include "support/reference.h"
#include "support/soak.h"

namespace linsift::checker {
namespace {

using reference::listing;

struct Monitored {
  Container container;
  const char* model;
};

std::ostream& operator<<(std::ostream& out, const Monitored& monitored) {
  return out << monitored.model;
}

// The monitor's decision, which is unknown if it declines.
Decision monitored(const reference::Model& model, const History& history, bool wants_witness) {
  const Specification& specification = model.real().specification();
  Decision decision;
  monitor(specification, specification.init(), history, wants_witness, {}, decision);
  return decision;
}

History only(const History& history, const std::vector<std::uint32_t>& indices) {
  History part = {history.names, {}, {}};
  for (const std::uint32_t index : indices) part.operations.push_back(history.operations[index]);
  return part;
}

// How often each verdict was given, so that a monitor cannot pass by declining.
class Tally {
 public:
  void add(Verdict verdict) { ++counts_[static_cast<int>(verdict)]; }
  std::uint64_t of(Verdict verdict) const { return counts_[static_cast<int>(verdict)]; }

  void expect_of_each_verdict(std::uint64_t least) const {
    std::cout << of(Verdict::kLinearizable) << " accepted, " << of(Verdict::kNotLinearizable)
              << " rejected, " << of(Verdict::kUnknown) << " not compared\n";
    EXPECT_GE(of(Verdict::kLinearizable), least);
    EXPECT_GE(of(Verdict::kNotLinearizable), least);
  }

 private:
  std::array<std::uint64_t, 3> counts_ = {};
};

class EachMonitor : public testing::TestWithParam<Monitored> {
 protected:
  const Container container_ = GetParam().container;
  const reference::Model model_ = reference::Model(GetParam().model);
  Tally tally_;

  void compare_with_brute_force(const History& history) {
    const Decision decision = monitored(model_, history, true);
    tally_.add(decision.verdict);
    // A set has a short cut for when no witness is wanted.
    ASSERT_EQ(monitored(model_, history, false).verdict, decision.verdict) << listing(history);
    if (decision.verdict == Verdict::kUnknown) return;
    const bool legal = decision.verdict == Verdict::kLinearizable;
    ASSERT_EQ(legal, reference::plain_search(model_, history)) << listing(history);
    if (legal) {
      ASSERT_TRUE(reference::is_witness(model_, history, decision.witness)) << listing(history);
    } else if (container_ != Container::kRegister && container_ != Container::kCounter) {
      ASSERT_FALSE(reference::plain_search(model_, only(history, decision.suspects)))
          << listing(history);
    }
  }

  Verdict searched(const History& history) const {
    const Settings settings = {.algorithm = Algorithm::kSearch, .max_steps = 200'000};
    return decide(model_.real(), history, settings).value().verdict;
  }

  // Runs the witness as one thread's history, having checked it against the stamps.
  void expect_witness(const History& history, const std::vector<std::uint32_t>& witness) const {
    History serial = only(history, witness);
    std::int64_t last_call = INT64_MIN;
    std::int64_t turn = 0;
    for (Operation& operation : serial.operations) {
      last_call = std::max(last_call, operation.call);
      EXPECT_TRUE(operation.pending || operation.ret >= last_call);
      operation.unchecked |= operation.pending;
      operation.pending = false;
      operation.call = operation.ret = ++turn;
    }
    for (std::uint32_t index = 0; index < history.operations.size(); ++index) {
      const auto count = std::ranges::count(witness, index);
      EXPECT_TRUE(count == 1 || (count == 0 && history.operations[index].pending));
    }
    EXPECT_EQ(searched(serial), Verdict::kLinearizable);
  }
};

TEST_P(EachMonitor, AgreesWithBruteForce) {
  const std::uint64_t count = scaled(5000);
  for (std::uint64_t seed = 0; seed < count && !HasFailure(); ++seed) {
    const int operations = 2 + static_cast<int>(seed / 2 % 11);
    compare_with_brute_force(samples::draw({container_, operations, 5, seed % 2 == 0}, seed));
  }
  tally_.expect_of_each_verdict(count / 10);
}

// These have repeated and odd values, edges and blocked operations too.
TEST_P(EachMonitor, AgreesWithBruteForceOrDeclinesOnAnyHistory) {
  const std::uint64_t count = scaled(1000);
  for (std::uint64_t seed = 0; seed < count && !HasFailure(); ++seed) {
    compare_with_brute_force(reference::draw_any(model_, 8, seed));
  }
  tally_.expect_of_each_verdict(count / 50);
}

TEST_P(EachMonitor, AgreesWithTheSearchOnLongerHistories) {
  const std::uint64_t count = scaled(60);
  for (std::uint64_t seed = 0; seed < count && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const bool plain = seed % 3 != 0;
    const int operations = 30 + static_cast<int>(seed * 7 % 270);
    const History history = samples::draw({container_, operations, 5, plain}, seed);
    const Decision decision = monitored(model_, history, true);
    EXPECT_FALSE(plain && decision.verdict == Verdict::kUnknown);
    if (decision.verdict == Verdict::kLinearizable) expect_witness(history, decision.witness);
    const Verdict expected =
        decision.verdict == Verdict::kUnknown ? Verdict::kUnknown : searched(history);
    tally_.add(expected);
    EXPECT_TRUE(expected == Verdict::kUnknown || expected == decision.verdict) << listing(history);
  }
  tally_.expect_of_each_verdict(count / 20);
}

// Threads add and read a set. Some adds stay pending, and some reads gain or lose an item.
History draw_grow_only(std::uint64_t seed) {
  Random random(seed);
  History history = {{"add", "read"}, {}, {}};
  std::vector<Value> items;
  for (std::int32_t i = 0; i < 9; ++i) {
    Operation operation = {.args = {},
                           .result = {},
                           .call = i - static_cast<int>(random.below(3)),
                           .ret = i + static_cast<int>(random.below(3)),
                           .thread = i,
                           .name = static_cast<std::uint32_t>(random.below(2))};
    if (operation.name == 0) {
      operation.args = {i};
      operation.pending = random.below(5) == 0;
      if (!operation.pending || random.below(2) == 0) items.emplace_back(i);
    } else {
      std::vector<Value> seen(items.rbegin(), items.rend());
      if (random.below(8) == 0) seen.emplace_back(random.below(9));
      if (random.below(6) == 0 && !seen.empty())
        seen.erase(seen.begin() + random.below(seen.size()));
      operation.result = Value::list(std::move(seen));
    }
    history.operations.push_back(operation);
  }
  return history;
}

TEST(GrowOnlySet, AgreesWithTheSearch) {
  const AnyModel model = model_by_name("grow-only-set").value();
  Tally tally;
  for (std::uint64_t seed = 0; seed < scaled(3000); ++seed) {
    const History history = draw_grow_only(seed);
    Decision decision;
    ASSERT_TRUE(monitor(model.specification(), {}, history, true, {}, decision));
    tally.add(decision.verdict);
    ASSERT_EQ(decision.verdict, decide(model, history, {.algorithm = Algorithm::kSearch})->verdict)
        << listing(history);
  }
  tally.expect_of_each_verdict(500);
}

TEST(Monitors, StopAtTheirBudgets) {
  const reference::Model model("queue");
  const History history = reference::draw(model, {.operations = 10'000, .looks = 0}, 1);
  const auto decides = [&](const Budget& budget) {
    Decision decision;
    return monitor(model.real().specification(), {}, history, false, budget, decision);
  };
  EXPECT_TRUE(decides({.max_memory = 4 << 20}));
  EXPECT_FALSE(decides({.max_memory = 1 << 16}));
  EXPECT_FALSE(decides({.deadline = Budget::Clock::now()}));
}

INSTANTIATE_TEST_SUITE_P(
    Monitors, EachMonitor,
    testing::Values(Monitored{Container::kQueue, "queue"}, Monitored{Container::kStack, "stack"},
                    Monitored{Container::kSmallestFirst, "priority-queue"},
                    Monitored{Container::kLargestFirst, "priority-queue(largest)"},
                    Monitored{Container::kSet, "set"}, Monitored{Container::kRegister, "register"},
                    Monitored{Container::kCounter, "counter"}));

}  // namespace
}  // namespace linsift::checker
