// Futexes, semaphores and barriers. The standard library builds atomic::wait, latch, barrier,
// counting_semaphore and future on the first.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>

#include <cerrno>

#include "blocking/locks.h"

namespace linsift::scheduler {
namespace {

int fail_with(int error) {
  errno = error;
  return -1;
}

long futex_wait(const std::uint32_t* word, std::uint32_t expected, Time deadline) {
  const Access access = access_to(AccessKind::kWait, word);
  approach(access);
  const std::uint32_t value = rt.weak ? rt.memory.futex_check(me().id, access.address) : *word;
  if (value != expected) {
    RawEvent* event = complete(access_to(AccessKind::kLoad, word), value);
    if (event != nullptr) event->read = value;
    return fail_with(EAGAIN);
  }
  me().chosen = true;
  if (!wait_on(access, deadline, [] {})) return fail_with(ETIMEDOUT);
  // The kernel orders a waker before the thread that it wakes, but the C++ model does not.
  if (rt.weak) rt.memory.acquire(me().id, access.address);
  return 0;
}

long futex_wake(const std::uint32_t* word, int most) {
  // The word is not touched, and may well have been freed by a waiter that saw it change.
  const Access access = access_to(AccessKind::kNotify, word);
  settle();
  switch_point(access);
  if (rt.weak) rt.memory.release(me().id, access.address);
  complete(access, 0);
  ThreadSet waiting = waiters(AccessKind::kWait, access.address);
  if (most < std::popcount(waiting)) {
    ThreadSet chosen = 0;
    for (int i = 0; i < most; ++i) chosen |= choose_waiter(waiting & ~chosen);
    waiting = chosen;
  }
  wake(waiting);
  return std::popcount(waiting);
}

long futex(const std::uint32_t* word, int operation, long value, const timespec* time) {
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return futex_wait(word, static_cast<std::uint32_t>(value),
                        time != nullptr ? after(nanoseconds(*time)) : kNever);
    case FUTEX_WAIT_BITSET:  // A waiter that the mask would have spared wakes spuriously.
      return futex_wait(word, static_cast<std::uint32_t>(value), deadline_of(time));
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
      return futex_wake(word, static_cast<int>(value));
    default:
      end_run(End::kUnsupported, "of the futex operations, only wait and wake are simulated");
  }
}

// glibc keeps a semaphore's count in its first word.
std::uint32_t& count_of(sem_t* semaphore) { return *reinterpret_cast<std::uint32_t*>(semaphore); }

int take_unit(sem_t* semaphore, Time deadline) {
  const auto take = [&] { return count_of(semaphore) > 0 && (--count_of(semaphore), true); };
  if (lock(semaphore, deadline, take, [] { return -1; })) return 0;
  return fail_with(deadline == kAtOnce ? EAGAIN : ETIMEDOUT);
}

int give_unit(sem_t* semaphore) {
  unlock(semaphore, false, [&] { ++count_of(semaphore); });
  return 0;
}

// The start of glibc's pthread_barrier_t.
struct Barrier {
  unsigned arrived;
  unsigned round;
  unsigned size;
};

int arrive(pthread_barrier_t* object) {
  const Access access = access_to(AccessKind::kWait, object);
  auto& barrier = *reinterpret_cast<Barrier*>(object);
  approach(access);
  // Rounds alternate between two keys, or a late leaver would acquire an early arrival at the next.
  const std::uintptr_t key = access.address + barrier.round % 2 * 8;
  release(key);
  complete(access, barrier.round);
  const bool is_last = ++barrier.arrived == barrier.size;
  if (is_last) {
    barrier = {0, barrier.round + 1, barrier.size};
    wake(waiters(AccessKind::kWait, access.address));
  } else {
    block(access);
  }
  acquire(key);
  return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

// It runs a fence on every thread, so that the others need only stop the compiler.
long fence_everywhere() {
  const Access access{.kind = AccessKind::kFence, .order = MemoryOrder::kSeqCst};
  approach(access);
  synchronize_all();
  complete(access, 0);
  return 0;
}

constexpr long kFencingCommands = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED |
                                  MEMBARRIER_CMD_PRIVATE_EXPEDITED |
                                  MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
constexpr long kFirstThreadId = 1'000'000;

}  // namespace

// In the x86-64 convention a variadic call passes integers as an ordinary one does.
LINSIFT_EXPORT(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  if (mode.simulating && number == SYS_gettid) return kFirstThreadId + me().id;
  if (mode.simulating && number == SYS_membarrier && (a & kFencingCommands) != 0) {
    const InHook hook(LINSIFT_CALLER);
    return fence_everywhere();
  }
  if (number != SYS_futex || !simulates(pointer_to(a))) {
    return LINSIFT_NEXT(syscall)(number, a, b, c, d, e, f);
  }
  const InHook hook(LINSIFT_CALLER);
  return futex(static_cast<const std::uint32_t*>(pointer_to(a)), static_cast<int>(b), c,
               static_cast<const timespec*>(pointer_to(d)));
}

LINSIFT_EXPORT(int, gettid) {
  return static_cast<int>(linsift_syscall(SYS_gettid, 0, 0, 0, 0, 0, 0));
}

LINSIFT_SIMULATE(sem_wait, (sem_t * o), (o), take_unit(o, kNever))
LINSIFT_SIMULATE(sem_trywait, (sem_t * o), (o), take_unit(o, kAtOnce))
LINSIFT_SIMULATE(sem_timedwait, (sem_t * o, const timespec* t), (o, t),
                 take_unit(o, deadline_of(t)))
LINSIFT_SIMULATE(sem_clockwait, (sem_t * o, clockid_t c, const timespec* t), (o, c, t),
                 take_unit(o, deadline_of(t)))
LINSIFT_SIMULATE(sem_post, (sem_t * o), (o), give_unit(o))

LINSIFT_SIMULATE(pthread_barrier_wait, (pthread_barrier_t * o), (o), arrive(o))
LINSIFT_SIMULATE(pthread_barrier_destroy, (pthread_barrier_t * o), (o), 0)

}  // namespace linsift::scheduler
