// absl::Mutex and absl::CondVar. Their real code is in an uninstrumented library, where an
// uncontended lock would be no switch point and would order nothing.
#include "blocking/locks.h"

// LINSIFT_ABSEIL is the mangled namespace, which differs from one release to the next.
#define LINSIFT_MEMBER(rest) "_ZN" LINSIFT_ABSEIL rest

namespace linsift::scheduler {
namespace {

constexpr bool kPrefersWriters = true;

struct Condition;
using CondVar = std::uintptr_t;

// Both absl::Duration and absl::Time, as they are passed.
struct Duration {
  std::int64_t seconds;
  std::uint32_t quarter_nanoseconds;  // All ones if infinite.
};

Time at(Duration time) {
  if (time.quarter_nanoseconds == ~0U) return time.seconds < 0 ? 0 : kNever;
  return std::max<Time>(nanoseconds({time.seconds, time.quarter_nanoseconds / 4}), 0);
}
Time in(Duration duration) { return sim::deadline_after(at(duration)); }

bool holds(const Condition* condition) {
  const auto evaluate = LINSIFT_LOOK_UP(next_symbol, bool (*)(const Condition*),
                                        "_ZNK" LINSIFT_ABSEIL "9Condition4EvalEv");
  const sim::UserCode user;
  return evaluate(condition);
}

// Whoever held it may have made a condition true.
bool unlock_and_tell(SharedLock* mutex) {
  const bool wrote = mutex->is_mine();
  mutex->give();
  if (wrote) sim::wake(AccessKind::kWait, address_of(mutex));
  return true;
}

bool await(SharedLock* mutex, const Condition* condition, Time deadline) {
  const bool shared = !mutex->is_mine();
  // Only the first release tells the others, or two waiters would wake each other for ever.
  for (bool first = true; !holds(condition); first = false) {
    first ? static_cast<void>(unlock_and_tell(mutex)) : mutex->give();
    const bool woken = sim::wait({access_to(AccessKind::kWait, mutex), deadline});
    mutex->take(shared, kNever, kPrefersWriters);
    if (!woken) return holds(condition);
  }
  return true;
}

bool lock_when(SharedLock* mutex, bool shared, const Condition* condition, Time deadline) {
  mutex->take(shared, kNever, kPrefersWriters);
  return await(mutex, condition, deadline);
}

// Answers whether it timed out.
bool wait(CondVar* variable, SharedLock* mutex, Time deadline) {
  const bool shared = !mutex->is_mine();
  const bool woken =
      wait_on({access_to(AccessKind::kWait, variable), deadline}, [&] { unlock_and_tell(mutex); });
  mutex->take(shared, kNever, kPrefersWriters);
  return !woken;
}

bool signal_waiters(CondVar* variable, bool all) {
  notify(access_to(AccessKind::kNotify, variable), all);
  return true;
}

bool require_held(bool held) {
  if (!held) sim::fail(End::kAssertion, "an absl::Mutex is not held as was asserted");
  return true;
}

// A KernelTimeout: all ones for never, or else nanoseconds above a bit that names their clock.
Time by(std::uint64_t timeout) {
  return timeout == ~std::uint64_t{0} ? kNever : static_cast<Time>(timeout >> 1);
}

}  // namespace

// A function that returns nothing does no harm by returning a bool.
#define LINSIFT_ABSL(symbol, parameters, arguments, simulation) \
  LINSIFT_ABSL_NUMBERED(__COUNTER__, symbol, parameters, arguments, simulation)
#define LINSIFT_ABSL_NUMBERED(number, ...) LINSIFT_ABSL_NAMED(number, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own.
#define LINSIFT_ABSL_NAMED(number, symbol, parameters, arguments, simulation)                  \
  LINSIFT_EXPORT_AS(symbol, bool, linsift_absl_##number, LINSIFT_UNWRAP parameters) {          \
    if (!sim::simulates(o)) {                                                                  \
      return LINSIFT_LOOK_UP(next_symbol, decltype(&linsift_absl_##number), symbol) arguments; \
    }                                                                                          \
    const sim::Hook hook(LINSIFT_CALLER);                                                      \
    return simulation;                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define LINSIFT_MUTEX(name, simulation) \
  LINSIFT_ABSL(LINSIFT_MEMBER("5Mutex" name "Ev"), (SharedLock * o), (o), simulation)
#define LINSIFT_CONDITIONAL(plain, timeout, deadline, simulation)                              \
  LINSIFT_ABSL(LINSIFT_MEMBER("5Mutex" plain "ERKNS0_9ConditionE"),                            \
               (SharedLock * o, const Condition* c), (o, c), simulation(kNever))               \
  LINSIFT_ABSL(LINSIFT_MEMBER("5Mutex" timeout "ERKNS0_9ConditionENS0_8DurationE"),            \
               (SharedLock * o, const Condition* c, Duration t), (o, c, t), simulation(in(t))) \
  LINSIFT_ABSL(LINSIFT_MEMBER("5Mutex" deadline "ERKNS0_9ConditionENS0_4TimeE"),               \
               (SharedLock * o, const Condition* c, Duration t), (o, c, t), simulation(at(t)))
#define LINSIFT_AWAIT(deadline) await(o, c, deadline)
#define LINSIFT_LOCK_WHEN(deadline) lock_when(o, false, c, deadline)
#define LINSIFT_READ_WHEN(deadline) lock_when(o, true, c, deadline)

LINSIFT_MUTEX("4Lock", o->take(false, kNever, kPrefersWriters))
LINSIFT_MUTEX("7TryLock", o->take(false, kAtOnce, kPrefersWriters))
LINSIFT_MUTEX("6Unlock", unlock_and_tell(o))
LINSIFT_MUTEX("10ReaderLock", o->take(true, kNever, kPrefersWriters))
LINSIFT_MUTEX("13ReaderTryLock", o->take(true, kAtOnce, kPrefersWriters))
LINSIFT_MUTEX("12ReaderUnlock", unlock_and_tell(o))
LINSIFT_MUTEX("18ForgetDeadlockInfo", true)
LINSIFT_ABSL("_ZNK" LINSIFT_ABSEIL "5Mutex10AssertHeldEv", (SharedLock * o), (o),
             require_held(o->is_mine()))
LINSIFT_ABSL("_ZNK" LINSIFT_ABSEIL "5Mutex16AssertReaderHeldEv", (SharedLock * o), (o),
             require_held(o->is_mine() || o->readers > 0))

LINSIFT_CONDITIONAL("5Await", "16AwaitWithTimeout", "17AwaitWithDeadline", LINSIFT_AWAIT)
LINSIFT_CONDITIONAL("8LockWhen", "19LockWhenWithTimeout", "20LockWhenWithDeadline",
                    LINSIFT_LOCK_WHEN)
LINSIFT_CONDITIONAL("14ReaderLockWhen", "25ReaderLockWhenWithTimeout",
                    "26ReaderLockWhenWithDeadline", LINSIFT_READ_WHEN)

LINSIFT_ABSL(LINSIFT_MEMBER("7CondVar4WaitEPNS0_5MutexE"), (CondVar * o, SharedLock* m), (o, m),
             wait(o, m, kNever))
LINSIFT_ABSL(LINSIFT_MEMBER("7CondVar15WaitWithTimeoutEPNS0_5MutexENS0_8DurationE"),
             (CondVar * o, SharedLock* m, Duration t), (o, m, t), wait(o, m, in(t)))
LINSIFT_ABSL(LINSIFT_MEMBER("7CondVar16WaitWithDeadlineEPNS0_5MutexENS0_4TimeE"),
             (CondVar * o, SharedLock* m, Duration t), (o, m, t), wait(o, m, at(t)))
LINSIFT_ABSL(LINSIFT_MEMBER("7CondVar6SignalEv"), (CondVar * o), (o), signal_waiters(o, false))
LINSIFT_ABSL(LINSIFT_MEMBER("7CondVar9SignalAllEv"), (CondVar * o), (o), signal_waiters(o, true))

// Later releases rename the locking functions, and inline the waiting ones down to these.
LINSIFT_MUTEX("4lock", o->take(false, kNever, kPrefersWriters))
LINSIFT_MUTEX("8try_lock", o->take(false, kAtOnce, kPrefersWriters))
LINSIFT_MUTEX("6unlock", unlock_and_tell(o))
LINSIFT_MUTEX("11lock_shared", o->take(true, kNever, kPrefersWriters))
LINSIFT_MUTEX("15try_lock_shared", o->take(true, kAtOnce, kPrefersWriters))
LINSIFT_MUTEX("13unlock_shared", unlock_and_tell(o))
#define LINSIFT_TIMEOUT "ENS0_24synchronization_internal13KernelTimeoutE"
LINSIFT_ABSL(LINSIFT_MEMBER("5Mutex11AwaitCommonERKNS0_9Condition" LINSIFT_TIMEOUT),
             (SharedLock * o, const Condition* c, std::uint64_t t), (o, c, t), await(o, c, by(t)))
LINSIFT_ABSL(LINSIFT_MEMBER("5Mutex14LockWhenCommonERKNS0_9Condition" LINSIFT_TIMEOUT "b"),
             (SharedLock * o, const Condition* c, std::uint64_t t, bool write), (o, c, t, write),
             lock_when(o, !write, c, by(t)))
LINSIFT_ABSL(LINSIFT_MEMBER("7CondVar10WaitCommonEPNS0_5Mutex" LINSIFT_TIMEOUT),
             (CondVar * o, SharedLock* m, std::uint64_t t), (o, m, t), wait(o, m, by(t)))

}  // namespace linsift::scheduler
