// The blocking calls that more than one interface leads to: pthreads, C11 threads, system calls.
// Call these inside a sim::Hook. A deadline of nothing is an invalid one.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <optional>

#include "blocking/locks.h"

namespace linsift::scheduler::posix {

// These answer 0, or an error's number.
int lock_mutex(pthread_mutex_t* mutex, std::optional<Time> deadline);
int unlock_mutex(pthread_mutex_t* mutex);
int destroy_mutex(pthread_mutex_t* mutex);
int wait(pthread_cond_t* condition, pthread_mutex_t* mutex, std::optional<Time> deadline);
int signal_waiters(pthread_cond_t* condition, bool all);
int run_once(pthread_once_t* once, void (*initialise)());

int create_thread(pthread_t* handle, void* (*start)(void*), void* argument, bool detached);
int join_thread(pthread_t handle, void** result, std::optional<Time> deadline);
int detach_thread(pthread_t handle);

// These answer as the kernel does, an error as minus its number.
long get_time(clockid_t clock, timespec* time);
long sleep_on(clockid_t clock, int flags, const timespec* time);
long futex(const std::uint32_t* word, int operation, std::uint32_t value, const timespec* time,
           std::uint32_t mask);

}  // namespace linsift::scheduler::posix
