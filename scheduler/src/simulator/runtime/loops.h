// Loops: what becomes of a thread that goes round a loop and sees nothing new.
//
// Such a loop may wait for another thread, or count and end by itself, and only running it tells
// which. So the strategy makes a LoopChoice, which sets the loop's phase:
//
//   kStepping  It goes on like any other code.
//   kAlone     It goes on with no switch points, until it ends or is proved to be a spin.
//   kWaiting   Its thread is held at the end of each turn that saw the newest of everything. An
//              access that conflicts with the loop releases it for another.
//
// The first two give way to the last when their time is up, and progress ends all three.
#pragma once

#include <cstdint>

#include "execution/strategy.h"
#include "runtime/thread.h"

namespace linsift::scheduler {

class Loops {
 public:
  void reset() { repeating_ = 0; }

  // The threads whose last sighting was no progress.
  const ThreadSet& repeating() const { return repeating_; }

  // The calling thread has repeated a sighting so many times, or has made progress.
  void repeat(const Access& access, std::uint32_t repeats);
  void progress();
  // It has made an access that the loops of other threads may conflict with.
  void disturb(const Access& access, bool changes, bool repeats);

  // The thread is in a loop, and at a switch point or blocking. Answers whether it goes on alone.
  bool goes_on_alone(const Access& next, bool runnable);
  // How far a reading of the clock moves it.
  Time tick();

 private:
  void begin();
  void end_turn();
  void stop_running(LoopLength length);
  void tell_memory() const;

  ThreadSet repeating_ = 0;
};

}  // namespace linsift::scheduler
