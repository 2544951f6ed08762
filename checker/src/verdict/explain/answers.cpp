// A walk over every pair of a set of operations and the state that they leave.
#include "explain/answers.h"

#include <bitset>
#include <memory>
#include <set>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "values/precedence.h"

namespace linsift::checker {

std::optional<std::vector<Value>> all_answers(const Slice& slice, std::uint32_t position) {
  constexpr std::size_t kLongest = 256;
  constexpr std::size_t kMostPoints = 5000;  // With no model, each one runs the container.
  using Done = std::bitset<kLongest>;
  if (slice.size() > kLongest) return std::nullopt;

  const Part part = slice.part();
  const std::unique_ptr<Machine> machine = part.specification.machine();
  std::vector<std::pair<Done, State>> open = {{Done(), machine->start(part.init)}};
  std::vector<Call> calls;
  std::vector<Done> before(slice.size());
  for (std::uint32_t b = 0; b < slice.size(); ++b) {
    calls.push_back(part.bind(*machine, b));
    for (std::uint32_t a = 0; a < slice.size(); ++a) {
      before[b][a] = histories::precedes(slice.history(), a, b);
    }
  }
  for (const History::Edge& edge : slice.history().edges) before[edge.after][edge.before] = true;
  calls[position].result = kAny;
  calls[position].may_fail = false;

  std::set<Value> answers;
  absl::flat_hash_set<std::pair<Done, State>> seen;
  while (!open.empty()) {
    if (seen.size() > kMostPoints) return std::nullopt;
    const auto [done, state] = open.back();
    open.pop_back();
    for (std::uint32_t i = 0; i < slice.size(); ++i) {
      if (done[i] || (before[i] & ~done).any()) continue;
      const Done next = Done(done).set(i);
      for (const Outcome& outcome : machine->outcomes(state, calls[i], std::hash<Done>()(next))) {
        if (i == position) {
          const bool says_true = outcome.answer == kDone && !slice[i].result.is_null();
          answers.insert(says_true ? Value(true) : machine->words().decode(outcome.answer));
        } else if (seen.emplace(next, outcome.next).second) {
          open.emplace_back(next, outcome.next);
        }
      }
    }
  }
  return std::vector(answers.begin(), answers.end());
}

}  // namespace linsift::checker
