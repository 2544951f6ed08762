// Looks for nondeterminism, assembly and threads that the scheduler cannot see.
#include "explore/honesty.h"

#include <algorithm>
#include <fstream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "explore/fresh_runner.h"
#include "strategies/replay.h"

namespace linsift::checker {
namespace {

// A coin that the code tosses shows the same side in all of them once in 2,000 times.
constexpr int kComparedRuns = 12;

long process_status(std::string_view key) {
  std::ifstream status("/proc/self/status");
  long number = 0;
  for (std::string word; status >> word;) {
    if (word == key && status >> number) break;
  }
  return number;
}

// Threads that each hold a lock which the next one wants need nobody else to be stuck.
bool has_lock_cycle(const std::vector<scheduler::Wait>& waits) {
  for (const scheduler::Wait& first : waits) {
    int holder = first.holder;
    for (std::size_t hops = 0; hops < waits.size(); ++hops) {
      if (holder == first.on.thread) return true;
      const auto next =
          std::ranges::find(waits, holder, [](const auto& wait) { return wait.on.thread; });
      if (next == waits.end()) break;
      holder = next->holder;
    }
  }
  return false;
}

}  // namespace

bool repeats_afresh(const Task& task, const Sample& sample) {
  FreshRunner runner(task.definition, task.options);
  runner.load(sample.scenario);
  scheduler::Replay replay(sample.schedule.choices);
  const Run& run = runner.run(sample.schedule.settings, replay, {});
  return run.status == RunStatus::kPassed && run.fingerprint == sample.fingerprint;
}

std::optional<std::string> nondeterminism(const Task& task, const Sample& sample) {
  FreshRunner runner(task.definition, task.options);
  runner.load(sample.scenario);
  std::vector<std::uint64_t> first;
  for (int i = 0; i < kComparedRuns; ++i) {
    scheduler::LenientReplay replay(sample.schedule.choices);
    const Run& run = runner.run(sample.schedule.settings, replay, {.steps = true});
    if (run.status == RunStatus::kUnchecked) return run.message;
    // Entry n is of what the first n steps did, counting from 1, and the last is of the whole.
    std::vector<std::uint64_t> steps = run.execution->step_fingerprints;
    steps.push_back(run.fingerprint);
    if (i == 0) first = steps;
    if (steps == first) continue;
    const auto step = std::ranges::mismatch(steps, first).in1 - steps.begin() + 1;
    return nondeterminism_text(absl::StrCat("step ", step));
  }
  return std::nullopt;
}

std::string nondeterminism_text(const std::string& where) {
  return absl::StrCat("the test is not deterministic: two runs of one schedule first differ at ",
                      where,
                      ". It may read a hardware clock, a random device, or memory that an outside "
                      "thread changes. The stress build can run it");
}

std::optional<std::string> hidden_assembly(const scheduler::Audit& audit) {
  if (audit.assembly.empty()) return std::nullopt;
  const std::size_t others = audit.assembly.size() - 1;
  return absl::StrCat(
      "the test runs inline assembly that the scheduler cannot see: ", audit.assembly.front(),
      others > 0 ? absl::StrCat(", and ", others, " more") : "", ". Use the stress build");
}

std::optional<std::string> unseen_order(const scheduler::Audit& audit) {
  if (!audit.functions.empty()) {
    return absl::StrCat(
        "This may be a false alarm: the test calls ", absl::StrJoin(audit.functions, ", "),
        ", whose atomics and fences are not instrumented, and so order nothing here. "
        "Build its library with linsift_instrument to be sure.");
  }
  if (audit.libraries.empty()) return std::nullopt;
  return absl::StrCat(
      "Not instrumented: ", absl::StrJoin(audit.libraries, ", "),
      ". Each direct call there was taken to order all threads. If a virtual call "
      "or a call through a pointer gives the missing order, this is a false alarm.");
}

std::size_t outside_threads() {
  // ThreadSanitizer starts one of its own, at the latest when the program starts its first.
  const long own = scheduler::engine()->detects_races() ? 2 : 1;
  return std::max(process_status("Threads:") - own, 0L);
}

std::optional<std::string> wait_for_outside_thread(const Failure& failure) {
  if (failure.kind != FailureKind::kDeadlock && failure.kind != FailureKind::kLivelock) return {};
  const std::size_t threads = outside_threads();
  if (threads == 0 || (failure.trace && has_lock_cycle(failure.trace->waits))) return {};
  return absl::StrCat("an execution ended in a ", std::string(name_of(failure.kind)),
                      ", but it may have been waiting for an outside thread: this process has ",
                      counted(threads, "other thread"),
                      ", which the scheduler cannot run. Start threads inside the test, or use "
                      "the stress build");
}

bool debugger_attached() { return process_status("TracerPid:") != 0; }

}  // namespace linsift::checker
