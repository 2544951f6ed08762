// Ordering: what happens before what. It tells the weak memory model, if the run has one, and the
// race detector, if the build has one. Each call is about the calling thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "platform/library_calls.h"
#include "races/race_detector.h"
#include "races/release_tokens.h"
#include "runtime/thread.h"
#include "weak/weak_memory.h"

namespace linsift::scheduler {

inline constexpr std::string_view kRaceMessage = "two threads raced on the same memory";

class Ordering final : private Chooser {
 public:
  void reset(bool weak, RaceDetector::Pass pass);
  LimitSet limits() const;
  bool suspects_race() const { return detector_.has_suspects(); }

  // Null under sequential consistency.
  WeakMemory* weak() { return weak_ ? &model_ : nullptr; }

  // What the thread has done so far happens before whatever follows a later acquire of `key`.
  void release(std::uintptr_t key);
  void acquire(std::uintptr_t key);
  void fence(MemoryOrder order);
  // All that any thread has done so far happens before all that any thread does from now on.
  void synchronize_all();

  // Ends the run if it is a data race.
  void plain(const Access& access);
  // These two are for the races build. `access` has the kind and order that it turned out to have.
  void atomic(const Access& access, const AtomicResult& result);
  void end_at_race() const;
  // Whether there is a race to report. One of Settings::known_races is dropped.
  bool has_new_race() const;
  // For a fence that is no access of its own.
  void fence_within_step(MemoryOrder order);
  void overwritten(std::uintptr_t address, std::size_t size);

  void spawn(const Thread& child);
  void begin_thread();
  void end_thread(const Thread& thread);  // With its thread-local storage.
  void join(const Thread& child);
  // From the host, before and after all threads.
  void fork_from_host(const Thread& first);
  void join_to_host(const Thread& thread);

  // An uninstrumented library may have synchronised with any thread, so it counts as having done so
  // with all. That can hide a race or a stale read, but invents none.
  bool minds_libraries() const { return minds_libraries_; }
  void allow_for_library() {
    if (library_ran) [[unlikely]] {
      library_ran = false;
      if (minds_libraries_) synchronize_all();
    }
  }
  // `address` is where the thread now goes on.
  void note_code(std::uintptr_t address);
  void resume(const Thread& self) {
    if (minds_libraries_) [[unlikely]] {
      library_ran = false;
      note_code(self.site);
    }
  }

 private:
  int choose(ChoiceKind kind, int count) override;

  bool weak_ = false;
  bool minds_libraries_ = false;
  std::optional<bool> has_libraries_;  // Uninstrumented ones; unknown until it matters.
  WeakMemory model_;
  RaceDetector detector_;
  ReleaseTokens tokens_{detector_};
};

}  // namespace linsift::scheduler
