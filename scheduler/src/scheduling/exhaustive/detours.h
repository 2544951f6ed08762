// Detours: finds that a thread has done something which made no difference.
//
// A thread has made a detour if a shorter history, which lacks only reads, has the same effects and
// leaves it in the same state: registers, stack and all that it wrote. Any execution that goes on
// from there does what one with the shorter history does, so it need not be run. The shorter
// history may be an earlier part of this one, as after a failed turn of a spin, or come from
// another execution, as when a failed compare-exchange leaves the thread where a later load would
// have.
//
// A turn that undoes its own effects before another thread sees them is a detour too, such as a
// look at a flag under a lock.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "execution/thread_observer.h"
#include "exhaustive/history.h"
#include "exhaustive/recorder.h"

namespace linsift::scheduler {

struct Detour {
  struct Read {
    std::uintptr_t address = 0;
    std::uint32_t size = 0;
    std::uint64_t value = 0;
  };

  // Whether the thread would go round again, as memory is now. If no other thread can go on, that
  // is a livelock, which no shorter history shows.
  bool would_repeat() const;

  bool left = false;        // Since it began, the thread has had an effect or failed spuriously.
  std::vector<Read> reads;  // Since it began, of what other threads could change.
};

class Detours final : public ThreadObserver {
 public:
  struct Checks {
    bool weak_memory = false;
    bool races = false;
  };
  Detours(const StepRecorder& recorder, Checks checks) : recorder_(recorder), checks_(checks) {}

  // Forgets the histories of earlier executions.
  void clear();
  void begin_execution();
  // Only a `fresh` step is looked at for a detour.
  void begin_step(int thread, bool fresh);
  std::optional<Detour> end_step();

  void on_access(const Access& access) override;
  void on_untold_step(int thread) override;
  void on_atomic(const AtomicNote& note) override { note_ = note; }
  void on_write(std::uintptr_t address, std::size_t size) override;
  void on_return(std::uintptr_t begin, std::uintptr_t end) override;
  void on_exchange(std::uint64_t digest) override;
  void on_arrival(const Arrival& arrival) override;

 private:
  // Where a history has led.
  struct State {
    std::vector<HistoryEvent> events;
    std::vector<std::uint32_t> stack;
  };
  // An arrival of this execution. Its stack is in `stacks_`.
  struct Visit {
    std::uint64_t place = 0;
    std::uint64_t kin = 0;
    std::size_t events = 0;
    std::size_t stack = 0;
  };
  struct Tracked {
    bool is_on_stack(std::uintptr_t address) const;

    ThreadHistory history;
    bool lost = false;  // Some of what it has done in this execution is not known.
    std::uintptr_t stack_end = 0;
    std::vector<Visit> visits;  // Since its history was last closed.
    std::uint32_t closings = 0;
    std::size_t undoable = 0;  // Since this visit, it has plainly written only to its stack.
  };
  // Of a history, as indexes among its kin.
  struct Known {
    std::optional<std::uint32_t> own;
    std::vector<std::uint32_t> shorter;  // Those that it only adds reads to,
    std::uint32_t looked_at = 0;         // of so many.
  };
  struct Switching {
    const Tracked* by = nullptr;
    Touch touch;
  };

  Tracked& tracked(int thread);
  void forget_visits();
  void look_back(const Visit& visit, const Arrival& arrival);
  void look_at_kin(std::uint64_t history, const Visit& visit, const Arrival& arrival);
  // `shorter` leads to the same state, and is a short cut if this history only adds reads to it.
  void take_short_cut(std::span<const HistoryEvent> shorter, const Arrival& arrival);
  // The first of those reads.
  std::optional<std::size_t> first_skipped(std::span<const HistoryEvent> shorter,
                                           const Arrival& arrival) const;
  bool stands_for(const HistoryEvent& event, const HistoryEvent& shorter) const;
  std::optional<Detour> as_undone(std::span<const HistoryEvent> turn) const;

  const StepRecorder& recorder_;
  Checks checks_;

  // Of this execution.
  std::vector<Tracked> threads_;
  std::size_t started_ = 0;  // The others are left from an earlier one.
  std::vector<Switching> accesses_;
  std::vector<std::uint32_t> stacks_;
  Tracked* now_ = nullptr;
  std::optional<AtomicNote> note_;  // Of the access that is about to be told.

  // Of this step.
  int thread_ = 0;
  bool fresh_ = false;
  int arrivals_ = 0;
  std::optional<Detour> found_;
  // The detour's first event, if the rest of the step is still to be added to it.
  std::optional<std::size_t> began_;
  std::uint32_t closings_ = 0;

  // A history's kin are those with the same effects and the same next access.
  absl::flat_hash_map<std::uint64_t, std::vector<State>> kin_;
  absl::flat_hash_map<std::uint64_t, Known> known_;  // By history.
  std::size_t bytes_ = 0;
};

}  // namespace linsift::scheduler
