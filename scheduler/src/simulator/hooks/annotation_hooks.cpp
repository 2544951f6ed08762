// What code calls when it sees that it is built for ThreadSanitizer. The races build passes each
// call on, and the explore build ignores it.
#include <cstdint>

#include "runtime/sim.h"

namespace linsift::scheduler {
namespace {

// None takes more than five arguments, all integers or pointers.
using Word = std::uintptr_t;
using Annotation = Word (*)(Word, Word, Word, Word, Word);

bool passes_on() { return sim::is_sanitized() && (sim::simulating() || !sim::has_taken_over()); }

}  // namespace

#define LINSIFT_ANNOTATION(name)                                             \
  LINSIFT_EXPORT(Word, name, Word a, Word b, Word c, Word d, Word e) {       \
    if (!passes_on()) return 0;                                              \
    const bool simulating = sim::simulating() && sim::set_simulating(false); \
    const Annotation next = LINSIFT_NEXT(name);                              \
    const Word result = next != nullptr ? next(a, b, c, d, e) : 0;           \
    if (simulating) sim::set_simulating(true);                               \
    return result;                                                           \
  }

// clang-format off
LINSIFT_ANNOTATION(__tsan_acquire)
LINSIFT_ANNOTATION(__tsan_release)
LINSIFT_ANNOTATION(__tsan_ignore_thread_begin)
LINSIFT_ANNOTATION(__tsan_ignore_thread_end)
LINSIFT_ANNOTATION(__tsan_mutex_create)
LINSIFT_ANNOTATION(__tsan_mutex_destroy)
LINSIFT_ANNOTATION(__tsan_mutex_pre_lock)
LINSIFT_ANNOTATION(__tsan_mutex_post_lock)
LINSIFT_ANNOTATION(__tsan_mutex_pre_unlock)
LINSIFT_ANNOTATION(__tsan_mutex_post_unlock)
LINSIFT_ANNOTATION(__tsan_mutex_pre_signal)
LINSIFT_ANNOTATION(__tsan_mutex_post_signal)
LINSIFT_ANNOTATION(__tsan_mutex_pre_divert)
LINSIFT_ANNOTATION(__tsan_mutex_post_divert)
LINSIFT_ANNOTATION(AnnotateHappensBefore)
LINSIFT_ANNOTATION(AnnotateHappensAfter)
LINSIFT_ANNOTATION(AnnotateBenignRace)
LINSIFT_ANNOTATION(AnnotateBenignRaceSized)
LINSIFT_ANNOTATION(AnnotateIgnoreReadsBegin)
LINSIFT_ANNOTATION(AnnotateIgnoreReadsEnd)
LINSIFT_ANNOTATION(AnnotateIgnoreWritesBegin)
LINSIFT_ANNOTATION(AnnotateIgnoreWritesEnd)
LINSIFT_ANNOTATION(AnnotateIgnoreSyncBegin)
LINSIFT_ANNOTATION(AnnotateIgnoreSyncEnd)
LINSIFT_ANNOTATION(AnnotateNewMemory)
LINSIFT_ANNOTATION(AnnotatePublishMemoryRange)
LINSIFT_ANNOTATION(AnnotateUnpublishMemoryRange)
LINSIFT_ANNOTATION(AnnotateRWLockCreate)
LINSIFT_ANNOTATION(AnnotateRWLockCreateStatic)
LINSIFT_ANNOTATION(AnnotateRWLockDestroy)
LINSIFT_ANNOTATION(AnnotateRWLockAcquired)
LINSIFT_ANNOTATION(AnnotateRWLockReleased)
LINSIFT_ANNOTATION(AnnotateThreadName)
LINSIFT_ANNOTATION(AnnotateEnableRaceDetection)
LINSIFT_ANNOTATION(AnnotateCondVarSignal)
LINSIFT_ANNOTATION(AnnotateCondVarSignalAll)
LINSIFT_ANNOTATION(AnnotateCondVarWait)
LINSIFT_ANNOTATION(AnnotateMemoryIsInitialized)
LINSIFT_ANNOTATION(AnnotateMemoryIsUninitialized)
// clang-format on

}  // namespace linsift::scheduler
