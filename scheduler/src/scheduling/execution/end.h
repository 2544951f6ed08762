// End: how an execution ended, which for a failure is its kind.
#pragma once

#include <cstdint>
#include <string_view>

namespace linsift::scheduler {

// A new kind of failure goes here and in name_of(); reports then have a default for it.
enum class End : std::uint8_t {
  kFinished,
  // Nothing was checked.
  kAbandoned,    // By the strategy.
  kStepLimit,    // It ran too long.
  kUnsupported,  // It did what cannot be simulated or repeated.
  // Failures; though a harness may find that operations were right to wait for ever.
  kDeadlock,
  kLivelock,
  kObstruction,
  kCrash,
  kAssertion,
  kException,
  kInvariant,
  kUseAfterFree,
  kDoubleFree,
  kOutOfBounds,
  kLeak,
  kDataRace,
  kNotLinearizable,  // Only a harness can tell.
};

constexpr bool is_failure(End end) { return end > End::kUnsupported; }

// As --json and schedule files spell it.
constexpr std::string_view name_of(End end) {
  // clang-format off
  switch (end) {
    case End::kFinished: return "finished";
    case End::kAbandoned: return "abandoned";
    case End::kStepLimit: return "step-limit";
    case End::kUnsupported: return "unsupported";
    case End::kDeadlock: return "deadlock";
    case End::kLivelock: return "livelock";
    case End::kObstruction: return "obstruction";
    case End::kCrash: return "crash";
    case End::kAssertion: return "assertion";
    case End::kException: return "exception";
    case End::kInvariant: return "invariant";
    case End::kUseAfterFree: return "use-after-free";
    case End::kDoubleFree: return "double-free";
    case End::kOutOfBounds: return "out-of-bounds";
    case End::kLeak: return "leak";
    case End::kDataRace: return "data-race";
    case End::kNotLinearizable: return "not-linearizable";
  }
  // clang-format on
  return "";
}

}  // namespace linsift::scheduler
