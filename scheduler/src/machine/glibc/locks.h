// How glibc lays its locks out. The simulated ones keep their state in the same fields, so a lock
// may have been initialised in any way, at any time.
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <cstdint>

namespace linsift::scheduler::glibc {

inline int type_of(const pthread_mutex_t& mutex) { return mutex.__data.__kind & 3; }
inline int& owner_of(pthread_mutex_t& mutex) { return mutex.__data.__owner; }  // 0 if it is free.
inline unsigned& depth_of(pthread_mutex_t& mutex) { return mutex.__data.__count; }

inline std::uint32_t& count_of(sem_t& semaphore) {
  return reinterpret_cast<std::uint32_t&>(semaphore);
}

// The start of a pthread_barrier_t.
struct Barrier {
  unsigned arrived;
  unsigned round;
  unsigned size;
};

// The first byte of a pthread_once_t that is done.
inline constexpr std::uint8_t kOnceDone = 2;

// A pthread_t is the thread's pointer to its thread-local storage.
inline pthread_t handle_of(std::uintptr_t thread_pointer) { return thread_pointer; }

}  // namespace linsift::scheduler::glibc
