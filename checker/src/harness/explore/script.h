// Script: a schedule told by who ran for how long, and not by what was chosen where.
//
// A list of choices loses its meaning after the first edit. A script keeps most of it when actions
// are removed or moved, or when a preemption is taken out, which is what shrinking needs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "execution/strategy.h"
#include "linsift/random.h"
#include "scenario/notation.h"

namespace linsift::checker {

// An action's number or, for what a thread does outside any action, the thread's complement.
using Actor = int;

struct Script {
  struct Slice {
    Actor actor = 0;
    std::uint32_t steps = 0;
    bool preempted = false;  // If not, it went on for as long as it could.
  };
  // A choice of a value other than the ordinary one.
  struct Deviation {
    Actor actor = 0;
    scheduler::ChoiceKind kind = scheduler::ChoiceKind::kSpurious;
    std::uint32_t ordinal = 0;  // Among its actor's choices of that kind.
    int value = 0;
  };

  std::vector<Slice> slices;
  std::vector<Deviation> deviations;
};

// For an edited scenario. `origins` is as in Candidate.
Script adapted(const Script& script, std::span<const std::uint32_t> origins, bool same_threads);

// With a preemption or a deviation moved a little, as is needed when the steps before it change.
Script jittered(Script script, Random& random);

// Scripts that should have fewer preemptions or deviations, by `index` from 0. False past the last.
bool simplified(const Script& script, std::size_t index, Script& result);

// Follows an execution, to tell whose each step and choice is.
class ActorTracker {
 public:
  explicit ActorTracker(const Scenario& scenario);

  void on_access(int thread, const scheduler::Access& access);
  void begin_step(int thread) { stepping_ = actors_[thread]; }
  Actor stepping() const { return stepping_; }  // Certain only once the step is over.
  Actor actor_on(int thread) const { return actors_[thread]; }
  int thread_of(Actor actor) const { return actor < 0 ? ~actor : threads_[actor]; }
  bool has_returned(Actor actor) const { return actor >= 0 && returned_[actor]; }
  Script::Deviation count(const scheduler::ValueChoice& choice);

 private:
  std::vector<int> threads_;  // These two by action.
  std::vector<bool> returned_;
  std::array<Actor, scheduler::kMaxThreads> actors_{};
  std::vector<std::array<std::uint32_t, scheduler::kChoiceKinds>>
      asked_;  // By actor, from the lowest.
  Actor stepping_ = ~0;
};

// Writes down what `inner`, which must not trace, does in one execution.
class ScriptWriter final : public scheduler::Strategy {
 public:
  ScriptWriter(const Scenario& scenario, scheduler::Strategy& inner)
      : tracker_(scenario), inner_(inner) {}

  int pick_thread(const scheduler::ThreadChoice& choice) override;
  int pick_value(const scheduler::ValueChoice& choice) override;
  bool traces() const override { return true; }
  void on_access(int thread, const scheduler::Access& access) override {
    tracker_.on_access(thread, access);
  }

  Script finish();

 private:
  void end_step();

  ActorTracker tracker_;
  scheduler::Strategy& inner_;
  Script script_;
  bool chosen_ = false;  // The running step was chosen freely, and so belongs in the script.
};

// Follows a script as far as it fits, for one execution. Beyond that it does not preempt.
class ScriptReader final : public scheduler::Strategy {
 public:
  ScriptReader(const Scenario& scenario, const Script& script)
      : tracker_(scenario), script_(script), has_actions_(scenario.size() > 0) {}

  int pick_thread(const scheduler::ThreadChoice& choice) override;
  int pick_value(const scheduler::ValueChoice& choice) override;
  bool traces() const override { return true; }
  void on_access(int thread, const scheduler::Access& access) override {
    tracker_.on_access(thread, access);
  }

 private:
  int next_thread(const scheduler::ThreadChoice& choice);

  ActorTracker tracker_;
  const Script& script_;
  bool has_actions_;
  std::size_t cursor_ = 0;
  std::uint32_t taken_ = 0;  // Steps of that slice's actor,
  std::uint32_t given_ = 0;  // and of its thread, which may have had to reach it first.
};

}  // namespace linsift::checker
