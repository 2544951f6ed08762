// A stand-in for the engine, whose threads are lists of accesses.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "execution/engine.h"
#include "strategies/thread_set.h"

namespace linsift::scheduler {

// A thread is a string, with a character for each step. A capital writes the location that its
// small letter reads; '?' makes a value choice; '~' yields, and is repeated until the last thread
// has finished.
struct Toy {
  std::vector<std::string> threads;
  ChoiceKind kind = ChoiceKind::kSpurious;
  int alternatives = 2;
};

struct ToyRun {
  Execution execution;
  std::string order;   // A digit for each step: its thread.
  std::string values;  // A digit for each value.
};

inline Access toy_access(char step) {
  const bool writes = step >= 'A' && step <= 'Z';
  return {.address = 8 * static_cast<std::uintptr_t>(writes ? step - 'A' + 'a' : step),
          .size = 8,
          .kind = writes ? AccessKind::kStore : AccessKind::kLoad};
}

inline ToyRun run_toy(const Toy& toy, Strategy& strategy) {
  constexpr std::size_t kStepLimit = 500;
  const int count = static_cast<int>(toy.threads.size());
  std::vector<std::size_t> next(count);
  std::array<Access, kMaxThreads> pending;
  ThreadChoice choice{.pending = pending.data()};
  ToyRun run;
  const auto end = [&](End how) {
    run.execution.end = how;
    return run;
  };
  const auto record = [&](ChoiceKind kind, int value, std::uint16_t tag) {
    run.execution.choices.push_back({kind, static_cast<std::uint8_t>(value), tag});
  };
  while (run.order.size() < kStepLimit) {
    choice.enabled = 0;
    for (int thread = 0; thread < count; ++thread) {
      if (next[thread] == toy.threads[thread].size()) continue;
      choice.enabled.add(thread);
      pending[thread] = toy_access(toy.threads[thread][next[thread]]);
    }
    if (choice.enabled == 0) return end(End::kFinished);
    choice.preemptible =
        !run.order.empty() && has(choice.enabled, choice.current) && !choice.yielding;
    choice.tag = static_cast<std::uint16_t>(choice.enabled.digest());
    // Threads with the same string run the same code.
    const auto code = std::ranges::find(toy.threads, toy.threads[choice.current]);
    choice.place = (code - toy.threads.begin() + 1) * kStepLimit + next[choice.current];
    if (choice.yielding) pending[choice.current].kind = AccessKind::kYield;
    int thread = lowest(choice.enabled);
    if (choice.enabled.has_several()) {
      thread = strategy.pick_thread(choice);
      if (thread == Strategy::kAbandon) return end(End::kAbandoned);
      if (!has(choice.enabled, thread)) return end(End::kUnsupported);
      record(ChoiceKind::kThread, thread, choice.tag);
    }
    run.execution.preemptions += choice.preemptible && thread != choice.current ? 1 : 0;
    run.order += static_cast<char>('0' + thread);
    const char step = toy.threads[thread][next[thread]];
    choice.current = thread;
    choice.yielding = step == '~' && has(choice.enabled, count - 1);
    if (!choice.yielding) ++next[thread];
    if (step != '?') continue;
    const int value = strategy.pick_value({toy.kind, thread, toy.alternatives, 7});
    if (value == Strategy::kAbandon) return end(End::kAbandoned);
    if (value >= toy.alternatives) return end(End::kUnsupported);
    record(toy.kind, value, 7);
    run.values += static_cast<char>('0' + value);
  }
  return end(End::kStepLimit);
}

}  // namespace linsift::scheduler
