// Futexes, semaphores and barriers. The standard library builds atomic::wait, latch, barrier,
// counting_semaphore and future on the first.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/random.h>
#include <sys/syscall.h>

#include <cerrno>

#include "blocking/locks.h"
#include "glibc/locks.h"
#include "libraries/libstdcxx.h"

namespace linsift::scheduler {
namespace {

int fail_with(int error) {
  errno = error;
  return -1;
}

long futex_wait(const std::uint32_t* word, std::uint32_t expected, Time deadline,
                std::uint32_t mask) {
  const Access access = access_to(AccessKind::kWait, word);
  sim::begin_access(access);
  WeakMemory* model = sim::weak_memory();
  if (model != nullptr && libstdcxx::is_waiting()) model->flush_last_update(sim::self().id);
  const std::uint32_t value =
      model != nullptr ? model->futex_check(sim::self().id, access.address) : *word;
  if (value != expected) {
    sim::end_access(access_to(AccessKind::kLoad, word), {value},
                    [&](RawEvent& event) { event.read = value; });
    return fail_with(EAGAIN);
  }
  sim::extend_step();
  if (!wait_on({.on = access, .deadline = deadline, .mask = mask}, [] {}))
    return fail_with(ETIMEDOUT);
  // The kernel orders a waker before the thread that it wakes, but the C++ model does not.
  if (model != nullptr) model->acquire(sim::self().id, access.address);
  return 0;
}

long futex_wake(const std::uint32_t* word, int most, std::uint32_t mask) {
  // The word is not touched, and may well have been freed by a waiter that saw it change.
  const Access access = access_to(AccessKind::kNotify, word);
  sim::switch_point(access);
  if (WeakMemory* model = sim::weak_memory()) model->release(sim::self().id, access.address);
  sim::end_access(access);
  // The kernel wakes one waiter before it looks at the count.
  return sim::wake(AccessKind::kWait, access.address, std::max(most, 1), mask);
}

long futex(const std::uint32_t* word, int operation, std::uint32_t value, const timespec* time,
           std::uint32_t mask) {
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return futex_wait(word, value,
                        time != nullptr ? sim::deadline_after(nanoseconds(*time)) : kNever,
                        FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAIT_BITSET:
      return mask == 0 ? fail_with(EINVAL) : futex_wait(word, value, deadline_of(time), mask);
    case FUTEX_WAKE:
      return futex_wake(word, static_cast<int>(value), FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET:
      return mask == 0 ? fail_with(EINVAL) : futex_wake(word, static_cast<int>(value), mask);
    default:
      sim::fail(End::kUnsupported, "of the futex operations, only wait and wake are simulated");
  }
}

int take_unit(sem_t* semaphore, Time deadline) {
  std::uint32_t& count = glibc::count_of(*semaphore);
  const auto take = [&] { return count > 0 && (--count, true); };
  if (lock(semaphore, deadline, take, [] { return -1; })) return 0;
  return fail_with(deadline == kAtOnce ? EAGAIN : ETIMEDOUT);
}

int give_unit(sem_t* semaphore) {
  unlock(semaphore, false, [&] { return ++glibc::count_of(*semaphore) > 0; });
  return 0;
}

int arrive(pthread_barrier_t* object) {
  const Access access = access_to(AccessKind::kWait, object);
  auto& barrier = *reinterpret_cast<glibc::Barrier*>(object);
  begin_use(access);
  // Rounds alternate between two keys, or a late leaver would acquire an early arrival at the next.
  const std::uintptr_t key = access.address + barrier.round % 2 * 8;
  sim::release(key);
  sim::end_access(access, {barrier.round});
  const bool is_last = ++barrier.arrived == barrier.size;
  if (is_last) {
    barrier = {0, barrier.round + 1, barrier.size};
    sim::wake(AccessKind::kWait, access.address);
  } else {
    sim::wait({access});
  }
  sim::acquire(key);
  return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

// The calls whose C functions have stand-ins of their own.
std::optional<long> by_stand_in(long number, long a, long b, long c, long d) {
  const auto time_at = [](long address) { return static_cast<timespec*>(pointer_to(address)); };
  const auto clock = static_cast<clockid_t>(a);
  switch (number) {
    case SYS_sched_yield:
      return sched_yield();
    case SYS_nanosleep:
      return nanosleep(time_at(a), time_at(b));
    case SYS_clock_nanosleep:
      return clock_nanosleep(clock, static_cast<int>(b), time_at(c), time_at(d));
    case SYS_clock_gettime:
      return clock_gettime(clock, time_at(b));
    case SYS_getrandom:
      return getrandom(pointer_to(a), b, static_cast<unsigned>(c));
    default:
      return std::nullopt;
  }
}

constexpr long kFencingCommands = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED |
                                  MEMBARRIER_CMD_PRIVATE_EXPEDITED |
                                  MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
constexpr long kFirstThreadId = 1'000'000;

}  // namespace

// On Linux a variadic call passes integers as an ordinary one does.
LINSIFT_EXPORT(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  if (sim::simulating() && number == SYS_gettid) return kFirstThreadId + sim::self().id;
  if (sim::simulating()) {
    if (const std::optional<long> result = by_stand_in(number, a, b, c, d)) return *result;
  }
  if (sim::simulating() && number == SYS_membarrier && (a & kFencingCommands) != 0) {
    const sim::Hook hook(LINSIFT_CALLER);
    sim::fence_all_threads();
    return 0;
  }
  if (number != SYS_futex || !sim::simulates(pointer_to(a))) {
    return LINSIFT_NEXT(syscall)(number, a, b, c, d, e, f);
  }
  const sim::Hook hook(LINSIFT_CALLER);
  return futex(static_cast<const std::uint32_t*>(pointer_to(a)), static_cast<int>(b),
               static_cast<std::uint32_t>(c), static_cast<const timespec*>(pointer_to(d)),
               static_cast<std::uint32_t>(f));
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
LINSIFT_SIMULATE(sem_destroy, (sem_t * o), (o), destroy(o))

LINSIFT_SIMULATE(pthread_barrier_wait, (pthread_barrier_t * o), (o), arrive(o))
LINSIFT_SIMULATE(pthread_barrier_destroy, (pthread_barrier_t * o), (o), destroy(o))

}  // namespace linsift::scheduler
