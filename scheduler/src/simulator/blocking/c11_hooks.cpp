// C11's <threads.h>. glibc builds it on pthreads, with the same objects, but calls them directly.
#include <threads.h>

#include "blocking/posix.h"

namespace linsift::scheduler {
namespace {

int c11(int error) {
  switch (error) {
    case 0:
      return thrd_success;
    case EBUSY:
      return thrd_busy;
    case ETIMEDOUT:
      return thrd_timedout;
    case ENOMEM:
      return thrd_nomem;
    default:
      return thrd_error;
  }
}

int join_for_int(pthread_t handle, int* result) {
  void* value = nullptr;
  const int error = posix::join_thread(handle, &value, kNever);
  if (error == 0 && result != nullptr) {
    sim::will_write(address_of(result), sizeof *result);
    *result = static_cast<int>(address_of(value));
  }
  return error;
}

}  // namespace

// A function that answers an int leaves it where one that answers a pointer would.
LINSIFT_STAND_IN(int, thrd_create, (pthread_t * h, void* (*f)(void*), void* a), (h, f, a),
                 c11(posix::create_thread(h, f, a, false)))
LINSIFT_STAND_IN(int, thrd_join, (pthread_t h, int* r), (h, r), c11(join_for_int(h, r)))
LINSIFT_STAND_IN(int, thrd_detach, (pthread_t h), (h), c11(posix::detach_thread(h)))
LINSIFT_STAND_IN(int, thrd_sleep, (const timespec* t, timespec* left), (t, left),
                 posix::sleep_on(CLOCK_REALTIME, 0, t) == 0 ? 0 : -2)
LINSIFT_STAND_IN(void, thrd_yield, (), (), sim::yield())
LINSIFT_STAND_IN(void, call_once, (pthread_once_t * o, void (*f)()), (o, f),
                 static_cast<void>(posix::run_once(o, f)))

LINSIFT_SIMULATE(mtx_lock, (pthread_mutex_t * o), (o), c11(posix::lock_mutex(o, kNever)))
LINSIFT_SIMULATE(mtx_trylock, (pthread_mutex_t * o), (o), c11(posix::lock_mutex(o, kAtOnce)))
LINSIFT_SIMULATE(mtx_timedlock, (pthread_mutex_t * o, const timespec* t), (o, t),
                 c11(posix::lock_mutex(o, deadline_of(CLOCK_REALTIME, t))))
LINSIFT_SIMULATE(mtx_unlock, (pthread_mutex_t * o), (o), c11(posix::unlock_mutex(o)))
LINSIFT_SIMULATE(mtx_destroy, (pthread_mutex_t * o), (o), posix::destroy_mutex(o))

LINSIFT_SIMULATE(cnd_wait, (pthread_cond_t * o, pthread_mutex_t* m), (o, m),
                 c11(posix::wait(o, m, kNever)))
LINSIFT_SIMULATE(cnd_timedwait, (pthread_cond_t * o, pthread_mutex_t* m, const timespec* t),
                 (o, m, t), c11(posix::wait(o, m, deadline_of(CLOCK_REALTIME, t))))
LINSIFT_SIMULATE(cnd_signal, (pthread_cond_t * o), (o), c11(posix::signal_waiters(o, false)))
LINSIFT_SIMULATE(cnd_broadcast, (pthread_cond_t * o), (o), c11(posix::signal_waiters(o, true)))
LINSIFT_SIMULATE(cnd_destroy, (pthread_cond_t * o), (o), destroy(o))

LINSIFT_EXPORT(int, tss_create, pthread_key_t* key, void (*destructor)(void*)) {
  return c11(pthread_key_create(key, destructor));
}
LINSIFT_EXPORT(void, tss_delete, pthread_key_t key) { pthread_key_delete(key); }
LINSIFT_EXPORT(void*, tss_get, pthread_key_t key) { return pthread_getspecific(key); }
LINSIFT_EXPORT(int, tss_set, pthread_key_t key, void* value) {
  return c11(pthread_setspecific(key, value));
}

}  // namespace linsift::scheduler
