// POSIX mutexes, condition variables, reader-writer locks and spin locks, on which the standard
// library's are built.
#include <pthread.h>

#include <cerrno>

#include "blocking/posix.h"
#include "glibc/locks.h"
#include "processor.h"

namespace linsift::scheduler {
namespace {

// What has become of a robust mutex.
enum Health : std::uint8_t { kConsistent, kOwnerDied, kInconsistent, kUnrecoverable };

bool is_mine(pthread_mutex_t* mutex) { return glibc::owner_of(*mutex) == sim::self().id + 1; }

// Other kinds of mutex do not check who unlocks them, and the behaviour is undefined.
bool refuses_unlock(pthread_mutex_t* mutex) {
  const int type = glibc::type_of(*mutex);
  return !is_mine(mutex) && (type == PTHREAD_MUTEX_ERRORCHECK || type == PTHREAD_MUTEX_RECURSIVE ||
                             glibc::is_robust(*mutex));
}

void orphan(void* robust) {
  auto* mutex = static_cast<pthread_mutex_t*>(robust);
  unlock(mutex, false, [&] {
    glibc::owner_of(*mutex) = 0;
    glibc::depth_of(*mutex) = 0;
    glibc::spare_of(*mutex) = kOwnerDied;
    return true;
  });
}

// The thread has just locked it.
int adopt_robust(pthread_mutex_t* mutex) {
  unsigned& health = glibc::spare_of(*mutex);
  if (health == kUnrecoverable) return ENOTRECOVERABLE;
  if (glibc::depth_of(*mutex) == 1) sim::self().last_cleanups.push_back({orphan, mutex});
  if (health != kOwnerDied) return 0;
  health = kInconsistent;
  return EOWNERDEAD;
}

void give_up_robust(pthread_mutex_t* mutex) {
  std::erase_if(sim::self().last_cleanups, [&](Cleanup each) { return each.argument == mutex; });
  if (glibc::spare_of(*mutex) == kInconsistent) glibc::spare_of(*mutex) = kUnrecoverable;
}

int make_consistent(pthread_mutex_t* mutex) {
  if (!glibc::is_robust(*mutex) || glibc::spare_of(*mutex) != kInconsistent) return EINVAL;
  glibc::spare_of(*mutex) = kConsistent;
  return 0;
}

int lock_shared(pthread_rwlock_t* object, bool shared, std::optional<Time> deadline) {
  auto* state = reinterpret_cast<SharedLock*>(object);
  if (!deadline) return EINVAL;
  if (state->is_mine() && deadline != kAtOnce) return EDEADLK;
  if (state->take(shared, *deadline, glibc::prefers_writers(*object))) return 0;
  return deadline == kAtOnce ? EBUSY : ETIMEDOUT;
}

int unlock_shared(pthread_rwlock_t* object) {
  reinterpret_cast<SharedLock*>(object)->give();
  return 0;
}

int lock_spinning(pthread_spinlock_t* object, Time deadline) {
  const auto take = [&] {
    if (*object != machine::kFreeSpinLock) return false;
    *object = machine::kHeldSpinLock;
    return true;
  };
  return lock(object, deadline, take, [] { return -1; }) ? 0 : EBUSY;
}

int unlock_spinning(pthread_spinlock_t* object) {
  unlock(object, false, [&] {
    const bool held = *object != machine::kFreeSpinLock;
    *object = machine::kFreeSpinLock;
    return held;
  });
  return 0;
}

using Mutex = pthread_mutex_t;
using Cond = pthread_cond_t;
using Shared = pthread_rwlock_t;
using Spin = pthread_spinlock_t;
using When = const timespec*;

}  // namespace

// A deadline is checked only if the thread would have to wait.
int posix::lock_mutex(pthread_mutex_t* mutex, std::optional<Time> deadline) {
  const int type = glibc::type_of(*mutex);
  const bool robust = glibc::is_robust(*mutex);
  if (is_mine(mutex) && type == PTHREAD_MUTEX_ERRORCHECK && deadline != kAtOnce) return EDEADLK;
  int& owner = glibc::owner_of(*mutex);
  const auto take = [&] {
    if (robust && glibc::spare_of(*mutex) == kUnrecoverable) return true;
    if (owner != 0 && !(is_mine(mutex) && type == PTHREAD_MUTEX_RECURSIVE)) return false;
    owner = sim::self().id + 1;
    ++glibc::depth_of(*mutex);
    return true;
  };
  if (deadline) sim::arrive(access_to(AccessKind::kLock, mutex), *deadline);
  if (lock(
          mutex, deadline.value_or(kAtOnce), take, [&] { return owner - 1; }, !robust)) {
    return robust ? adopt_robust(mutex) : 0;
  }
  return !deadline ? EINVAL : deadline == kAtOnce ? EBUSY : ETIMEDOUT;
}

int posix::unlock_mutex(pthread_mutex_t* mutex) {
  if (refuses_unlock(mutex)) return EPERM;
  unlock(mutex, false, [&] {
    if (!is_mine(mutex)) return false;
    if (--glibc::depth_of(*mutex) > 0) return true;
    glibc::owner_of(*mutex) = 0;
    if (glibc::is_robust(*mutex)) give_up_robust(mutex);
    return true;
  });
  return 0;
}

int posix::destroy_mutex(pthread_mutex_t* mutex) {
  return glibc::owner_of(*mutex) != 0 ? EBUSY : destroy(mutex);
}

int posix::wait(pthread_cond_t* condition, pthread_mutex_t* mutex, std::optional<Time> deadline) {
  if (!deadline) return EINVAL;
  if (refuses_unlock(mutex)) return EPERM;
  const bool woken =
      wait_on({access_to(AccessKind::kWait, condition), *deadline}, [&] { unlock_mutex(mutex); });
  const int error = lock_mutex(mutex, kNever);
  return error != 0 || woken ? error : ETIMEDOUT;
}

int posix::signal_waiters(pthread_cond_t* condition, bool all) {
  notify(access_to(AccessKind::kNotify, condition), all);
  return 0;
}

LINSIFT_SIMULATE(pthread_mutex_lock, (Mutex * o), (o), posix::lock_mutex(o, kNever))
LINSIFT_SIMULATE(pthread_mutex_trylock, (Mutex * o), (o), posix::lock_mutex(o, kAtOnce))
LINSIFT_SIMULATE(pthread_mutex_timedlock, (Mutex * o, When t), (o, t),
                 posix::lock_mutex(o, deadline_of(CLOCK_REALTIME, t)))
LINSIFT_SIMULATE(pthread_mutex_clocklock, (Mutex * o, clockid_t c, When t), (o, c, t),
                 wait_deadline_of(c, nullptr) ? posix::lock_mutex(o, deadline_of(c, t)) : EINVAL)
LINSIFT_SIMULATE(pthread_mutex_unlock, (Mutex * o), (o), posix::unlock_mutex(o))
LINSIFT_SIMULATE(pthread_mutex_consistent, (Mutex * o), (o), make_consistent(o))

LINSIFT_SIMULATE(pthread_cond_wait, (Cond * o, Mutex* m), (o, m), posix::wait(o, m, kNever))
LINSIFT_SIMULATE(pthread_cond_timedwait, (Cond * o, Mutex* m, When t), (o, m, t),
                 posix::wait(o, m, deadline_of(glibc::clock_of(*o), t)))
LINSIFT_SIMULATE(pthread_cond_clockwait, (Cond * o, Mutex* m, clockid_t c, When t), (o, m, c, t),
                 posix::wait(o, m, wait_deadline_of(c, t)))
LINSIFT_SIMULATE(pthread_cond_signal, (Cond * o), (o), posix::signal_waiters(o, false))
LINSIFT_SIMULATE(pthread_cond_broadcast, (Cond * o), (o), posix::signal_waiters(o, true))

#define LINSIFT_SHARED_LOCK(way, shared)                                                        \
  LINSIFT_SIMULATE(pthread_rwlock_##way, (Shared * o), (o), lock_shared(o, shared, kNever))     \
  LINSIFT_SIMULATE(pthread_rwlock_try##way, (Shared * o), (o), lock_shared(o, shared, kAtOnce)) \
  LINSIFT_SIMULATE(pthread_rwlock_timed##way, (Shared * o, When t), (o, t),                     \
                   lock_shared(o, shared, deadline_of(CLOCK_REALTIME, t)))                      \
  LINSIFT_SIMULATE(pthread_rwlock_clock##way, (Shared * o, clockid_t c, When t), (o, c, t),     \
                   lock_shared(o, shared, wait_deadline_of(c, t)))
LINSIFT_SHARED_LOCK(rdlock, true)
LINSIFT_SHARED_LOCK(wrlock, false)
LINSIFT_SIMULATE(pthread_rwlock_unlock, (Shared * o), (o), unlock_shared(o))

LINSIFT_SIMULATE(pthread_spin_lock, (Spin * o), (o), lock_spinning(o, kNever))
LINSIFT_SIMULATE(pthread_spin_trylock, (Spin * o), (o), lock_spinning(o, kAtOnce))
LINSIFT_SIMULATE(pthread_spin_unlock, (Spin * o), (o), unlock_spinning(o))

// ThreadSanitizer never sees these objects in use, so it must not judge their end either.
LINSIFT_SIMULATE(pthread_mutex_destroy, (Mutex * o), (o), posix::destroy_mutex(o))
LINSIFT_SIMULATE(pthread_cond_destroy, (Cond * o), (o), destroy(o))
LINSIFT_SIMULATE(pthread_rwlock_destroy, (Shared * o), (o), destroy(o))

}  // namespace linsift::scheduler
