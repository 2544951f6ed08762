// Starting and joining threads, and what is destroyed when one ends.
#include <pthread.h>

#include <algorithm>
#include <cerrno>

#include "glibc/locks.h"
#include "runtime/contexts.h"
#include "runtime/sim.h"

namespace linsift::scheduler {
namespace {

// A simulated thread's pthread_t is that of the parked thread whose storage it uses, so
// pthread_self and the calls that name a thread need no stand-in.
pthread_t handle_of(const Thread& thread) {
  return glibc::handle_of(contexts::thread_pointer(thread.id));
}

Thread* thread_of(pthread_t handle) {
  Thread* found = nullptr;
  sim::each_thread([&](Thread& thread) {
    if (handle_of(thread) == handle) found = &thread;
  });
  return found;
}

void*& specific(pthread_key_t key) {
  auto& specifics = sim::self().specifics;
  const auto found = std::ranges::find(specifics, key, &std::pair<unsigned, void*>::first);
  return found != specifics.end() ? found->second : specifics.emplace_back(key, nullptr).second;
}

}  // namespace

LINSIFT_EXPORT(int, pthread_create, pthread_t* handle, const pthread_attr_t* attributes,
               void* (*start)(void*), void* argument) {
  if (!sim::simulating()) return LINSIFT_NEXT(pthread_create)(handle, attributes, start, argument);
  const sim::Hook hook(LINSIFT_CALLER);
  sim::will_write(address_of(handle), sizeof *handle);
  *handle = handle_of(sim::spawn(start, argument));
  return 0;
}

LINSIFT_EXPORT(int, pthread_join, pthread_t handle, void** result) {
  if (!sim::simulating()) return LINSIFT_NEXT(pthread_join)(handle, result);
  const sim::Hook hook(LINSIFT_CALLER);
  Thread* thread = thread_of(handle);
  if (thread == nullptr) {
    sim::fail(End::kUnsupported,
              "it joined a thread that was started outside the test: start it inside, or use the "
              "stress build");
  }
  if (thread == &sim::self()) return EDEADLK;
  sim::join(*thread);
  if (result != nullptr) *result = thread->value;
  return 0;
}

LINSIFT_EXPORT(int, pthread_detach, pthread_t handle) {
  if (!sim::simulating()) return LINSIFT_NEXT(pthread_detach)(handle);
  if (Thread* thread = thread_of(handle)) thread->detached = true;
  return 0;
}

LINSIFT_EXPORT(void, pthread_exit, void* result) {
  if (sim::simulating()) {
    if (sim::self().start != nullptr) throw sim::ThreadExit{result};
    sim::fail(End::kUnsupported, "pthread_exit was called on a thread that the test did not start");
  }
  LINSIFT_NEXT(pthread_exit)(result);
}

LINSIFT_EXPORT(int, pthread_cancel, pthread_t handle) {
  if (sim::simulating()) sim::fail(End::kUnsupported, "pthread_cancel is not simulated");
  return LINSIFT_NEXT(pthread_cancel)(handle);
}

LINSIFT_EXPORT(int, __cxa_thread_atexit, void (*destroy)(void*), void* object, void* module) {
  // Boost.Fiber's scheduler would wait at exit for fibers that never end.
  if (sim::is_starting()) return 0;
  if (!sim::simulating()) return LINSIFT_NEXT(__cxa_thread_atexit)(destroy, object, module);
  const sim::Hook hook(LINSIFT_CALLER);
  sim::self().cleanups.push_back({destroy, object});
  return 0;
}

LINSIFT_EXPORT(int, pthread_key_create, pthread_key_t* key, void (*destroy)(void*)) {
  if (sim::simulating()) {
    const std::optional<unsigned> made = sim::make_key();
    if (!made) return EAGAIN;
    *key = *made;
  } else if (const int error = LINSIFT_LIBC(pthread_key_create)(key, destroy); error != 0) {
    return error;
  }
  sim::set_key_destructor(*key, destroy);
  return 0;
}

LINSIFT_EXPORT(int, pthread_key_delete, pthread_key_t key) {
  if (!sim::simulating()) return LINSIFT_LIBC(pthread_key_delete)(key);
  sim::each_thread([&](Thread& thread) {
    std::erase_if(thread.specifics, [&](const auto& entry) { return entry.first == key; });
  });
  return 0;
}

LINSIFT_EXPORT(void*, pthread_getspecific, pthread_key_t key) {
  if (!sim::simulating()) return LINSIFT_LIBC(pthread_getspecific)(key);
  const sim::Hook hook(LINSIFT_CALLER);
  return key < 2 * sim::kFirstSimulatedKey ? specific(key) : nullptr;
}

LINSIFT_EXPORT(int, pthread_setspecific, pthread_key_t key, void* value) {
  if (!sim::simulating()) return LINSIFT_LIBC(pthread_setspecific)(key, value);
  if (key >= 2 * sim::kFirstSimulatedKey) return EINVAL;
  const sim::Hook hook(LINSIFT_CALLER);
  specific(key) = value;
  return 0;
}

}  // namespace linsift::scheduler
