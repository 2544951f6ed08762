// POSIX mutexes, condition variables, reader-writer locks and spin locks, on which the standard
// library's are built.
#include <pthread.h>

#include <cerrno>

#include "blocking/locks.h"
#include "glibc/locks.h"
#include "processor.h"

namespace linsift::scheduler {
namespace {

bool is_mine(pthread_mutex_t* mutex) { return glibc::owner_of(*mutex) == sim::self().id + 1; }

int lock_mutex(pthread_mutex_t* mutex, Time deadline) {
  const int type = glibc::type_of(*mutex);
  if (is_mine(mutex) && type == PTHREAD_MUTEX_ERRORCHECK && deadline != kAtOnce) return EDEADLK;
  int& owner = glibc::owner_of(*mutex);
  const auto take = [&] {
    if (owner != 0 && !(is_mine(mutex) && type == PTHREAD_MUTEX_RECURSIVE)) return false;
    owner = sim::self().id + 1;
    ++glibc::depth_of(*mutex);
    return true;
  };
  if (lock(mutex, deadline, take, [&] { return owner - 1; })) return 0;
  return deadline == kAtOnce ? EBUSY : ETIMEDOUT;
}

// Other kinds of mutex do not check who unlocks them, and the behaviour is undefined.
bool refuses_unlock(pthread_mutex_t* mutex) {
  const int type = glibc::type_of(*mutex);
  return !is_mine(mutex) && (type == PTHREAD_MUTEX_ERRORCHECK || type == PTHREAD_MUTEX_RECURSIVE);
}

int unlock_mutex(pthread_mutex_t* mutex) {
  if (refuses_unlock(mutex)) return EPERM;
  unlock(mutex, false, [&] {
    if (!is_mine(mutex)) return false;
    if (--glibc::depth_of(*mutex) == 0) glibc::owner_of(*mutex) = 0;
    return true;
  });
  return 0;
}

int wait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
  if (refuses_unlock(mutex)) return EPERM;
  const bool woken = wait_on({access_to(AccessKind::kWait, condition), deadline_of(deadline)},
                             [&] { unlock_mutex(mutex); });
  lock_mutex(mutex, kNever);
  return woken ? 0 : ETIMEDOUT;
}

int signal_waiters(pthread_cond_t* condition, bool all) {
  notify(access_to(AccessKind::kNotify, condition), all);
  return 0;
}

int lock_shared(pthread_rwlock_t* object, bool shared, Time deadline) {
  auto* state = reinterpret_cast<SharedLock*>(object);
  if (state->is_mine() && deadline != kAtOnce) return EDEADLK;
  if (state->take(shared, deadline)) return 0;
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

LINSIFT_SIMULATE(pthread_mutex_lock, (Mutex * o), (o), lock_mutex(o, kNever))
LINSIFT_SIMULATE(pthread_mutex_trylock, (Mutex * o), (o), lock_mutex(o, kAtOnce))
LINSIFT_SIMULATE(pthread_mutex_timedlock, (Mutex * o, When t), (o, t),
                 lock_mutex(o, deadline_of(t)))
LINSIFT_SIMULATE(pthread_mutex_clocklock, (Mutex * o, clockid_t c, When t), (o, c, t),
                 lock_mutex(o, deadline_of(t)))
LINSIFT_SIMULATE(pthread_mutex_unlock, (Mutex * o), (o), unlock_mutex(o))

LINSIFT_SIMULATE(pthread_cond_wait, (Cond * o, Mutex* m), (o, m), wait(o, m, nullptr))
LINSIFT_SIMULATE(pthread_cond_timedwait, (Cond * o, Mutex* m, When t), (o, m, t), wait(o, m, t))
LINSIFT_SIMULATE(pthread_cond_clockwait, (Cond * o, Mutex* m, clockid_t c, When t), (o, m, c, t),
                 wait(o, m, t))
LINSIFT_SIMULATE(pthread_cond_signal, (Cond * o), (o), signal_waiters(o, false))
LINSIFT_SIMULATE(pthread_cond_broadcast, (Cond * o), (o), signal_waiters(o, true))

#define LINSIFT_SHARED_LOCK(way, shared)                                                        \
  LINSIFT_SIMULATE(pthread_rwlock_##way, (Shared * o), (o), lock_shared(o, shared, kNever))     \
  LINSIFT_SIMULATE(pthread_rwlock_try##way, (Shared * o), (o), lock_shared(o, shared, kAtOnce)) \
  LINSIFT_SIMULATE(pthread_rwlock_timed##way, (Shared * o, When t), (o, t),                     \
                   lock_shared(o, shared, deadline_of(t)))                                      \
  LINSIFT_SIMULATE(pthread_rwlock_clock##way, (Shared * o, clockid_t c, When t), (o, c, t),     \
                   lock_shared(o, shared, deadline_of(t)))
LINSIFT_SHARED_LOCK(rdlock, true)
LINSIFT_SHARED_LOCK(wrlock, false)
LINSIFT_SIMULATE(pthread_rwlock_unlock, (Shared * o), (o), unlock_shared(o))

LINSIFT_SIMULATE(pthread_spin_lock, (Spin * o), (o), lock_spinning(o, kNever))
LINSIFT_SIMULATE(pthread_spin_trylock, (Spin * o), (o), lock_spinning(o, kAtOnce))
LINSIFT_SIMULATE(pthread_spin_unlock, (Spin * o), (o), unlock_spinning(o))

// ThreadSanitizer never sees these objects in use, so it must not judge their end either.
LINSIFT_SIMULATE(pthread_mutex_destroy, (Mutex * o), (o),
                 glibc::owner_of(*o) != 0 ? EBUSY : destroy(o))
LINSIFT_SIMULATE(pthread_cond_destroy, (Cond * o), (o), destroy(o))
LINSIFT_SIMULATE(pthread_rwlock_destroy, (Shared * o), (o), destroy(o))

}  // namespace linsift::scheduler
