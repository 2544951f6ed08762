// Starting and joining threads, and what is destroyed when one ends.
#include <pthread.h>

#include <algorithm>
#include <cerrno>

#include "runtime/contexts.h"
#include "runtime/lifetime.h"
#include "runtime/scheduling.h"

namespace linsift::scheduler {
namespace {

// A simulated thread's pthread_t is that of the parked thread whose storage it uses, so
// pthread_self and the calls that name a thread need no stand-in.
Thread* thread_of(pthread_t handle) {
  Thread* found = nullptr;
  each_thread(rt.started, [&](Thread& thread) {
    if (contexts::thread_pointer(thread.id) == handle) found = &thread;
  });
  return found;
}

void*& specific(pthread_key_t key) {
  auto& specifics = me().specifics;
  const auto found = std::ranges::find(specifics, key, &std::pair<unsigned, void*>::first);
  return found != specifics.end() ? found->second : specifics.emplace_back(key, nullptr).second;
}

}  // namespace

LINSIFT_EXPORT(int, pthread_create, pthread_t* handle, const pthread_attr_t* attributes,
               void* (*start)(void*), void* argument) {
  if (!mode.simulating) return LINSIFT_NEXT(pthread_create)(handle, attributes, start, argument);
  const InHook hook(LINSIFT_CALLER);
  if (!machine::is_fixed(address_of(handle))) {
    rt.rewind.will_write(address_of(handle), sizeof *handle);
  }
  *handle = contexts::thread_pointer(spawn(start, argument).id);
  return 0;
}

LINSIFT_EXPORT(int, pthread_join, pthread_t handle, void** result) {
  if (!mode.simulating) return LINSIFT_NEXT(pthread_join)(handle, result);
  const InHook hook(LINSIFT_CALLER);
  Thread* thread = thread_of(handle);
  if (thread == nullptr) {
    end_run(End::kUnsupported,
            "it joined a thread that was started outside the test: start it inside, or use the "
            "stress build");
  }
  if (thread == &me()) return EDEADLK;
  join(*thread);
  if (result != nullptr) *result = thread->value;
  return 0;
}

LINSIFT_EXPORT(int, pthread_detach, pthread_t handle) {
  return mode.simulating ? 0 : LINSIFT_NEXT(pthread_detach)(handle);
}

LINSIFT_EXPORT(void, pthread_exit, void* result) {
  if (mode.simulating) end_run(End::kUnsupported, "pthread_exit is not simulated");
  LINSIFT_NEXT(pthread_exit)(result);
}

LINSIFT_EXPORT(int, pthread_cancel, pthread_t handle) {
  if (mode.simulating) end_run(End::kUnsupported, "pthread_cancel is not simulated");
  return LINSIFT_NEXT(pthread_cancel)(handle);
}

LINSIFT_EXPORT(int, __cxa_thread_atexit, void (*destroy)(void*), void* object, void* module) {
  // Boost.Fiber's scheduler would wait at exit for fibers that never end.
  if (mode.starting) return 0;
  if (!mode.simulating) return LINSIFT_NEXT(__cxa_thread_atexit)(destroy, object, module);
  const InHook hook(LINSIFT_CALLER);
  me().cleanups.push_back({destroy, object});
  return 0;
}

LINSIFT_EXPORT(int, pthread_key_create, pthread_key_t* key, void (*destroy)(void*)) {
  if (mode.simulating) {
    if (rt.keys == kFirstSimulatedKey) return EAGAIN;
    *key = kFirstSimulatedKey + rt.keys++;
  } else if (const int error = LINSIFT_LIBC(pthread_key_create)(key, destroy); error != 0) {
    return error;
  }
  key_destructors[*key] = destroy;
  return 0;
}

LINSIFT_EXPORT(int, pthread_key_delete, pthread_key_t key) {
  if (!mode.simulating) return LINSIFT_LIBC(pthread_key_delete)(key);
  each_thread(rt.started, [&](Thread& thread) {
    std::erase_if(thread.specifics, [&](const auto& entry) { return entry.first == key; });
  });
  return 0;
}

LINSIFT_EXPORT(void*, pthread_getspecific, pthread_key_t key) {
  if (!mode.simulating) return LINSIFT_LIBC(pthread_getspecific)(key);
  const InHook hook(LINSIFT_CALLER);
  return key < key_destructors.size() ? specific(key) : nullptr;
}

LINSIFT_EXPORT(int, pthread_setspecific, pthread_key_t key, void* value) {
  if (!mode.simulating) return LINSIFT_LIBC(pthread_setspecific)(key, value);
  if (key >= key_destructors.size()) return EINVAL;
  const InHook hook(LINSIFT_CALLER);
  specific(key) = value;
  return 0;
}

}  // namespace linsift::scheduler
