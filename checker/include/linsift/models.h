// The built-in models. Operations are listed with their aliases after a slash.
//
// An empty result is null, and even a relaxed model gives it only when it is empty. A push returns
// nothing, or a bool that is false only at capacity; there, one that returns nothing must wait.
// A capacity or a k of 0 throws std::invalid_argument.
#pragma once

#include <cstddef>
#include <cstdint>

#include "linsift/any_model.h"
#include "linsift/value.h"

namespace linsift::models {

// push/enqueue(v), pop/dequeue, peek/front, size, empty.
AnyModel queue();
AnyModel queue(std::size_t capacity);

// As queue, but pop and peek give: any item; the oldest item of some pushing thread; one of the k
// oldest items.
AnyModel bag();
AnyModel per_producer_queue();
AnyModel k_queue(std::size_t k);

// push(v), pop, peek/top, size, empty.
AnyModel stack();
AnyModel stack(std::size_t capacity);

// push_front(v), push_back(v), pop_front, pop_back, size, empty.
AnyModel deque();

// push(v) and pop/take at one end, steal at the other, size, empty.
AnyModel work_stealing_deque();

// push(v), pop, peek/top, size, empty.
enum class Order : std::uint8_t { kSmallestFirst, kLargestFirst };
AnyModel priority_queue(Order order = Order::kSmallestFirst);

// insert(k), erase(k), contains(k), each giving a bool; size, empty, clear.
AnyModel set();

// put(k, v), insert(k, v) -> bool, get(k), erase(k) -> bool, contains(k) -> bool, size,
// empty, clear.
AnyModel map();

// A register: read, write(v), cas(old, new) -> bool.
AnyModel reg(const Value& initial = nullptr);

// add(n) -> the value before, get.
AnyModel counter(std::int64_t initial = 0);

// acquire, release. Each returns nothing, or a bool that is false if it could not be done.
AnyModel mutex();

// acquire/try_acquire and release, of one permit or of n, which answer as a mutex's do; available.
AnyModel semaphore(std::uint32_t permits = 0);

// lock/try_lock, unlock, lock_shared/try_lock_shared, unlock_shared, which answer as a mutex's do.
AnyModel rw_lock();

// A queue that can be closed. send/push(v) waits for room, and is false once it is closed.
// receive/recv/pop waits for an item, and is null once it is closed and empty. try_send/try_push(v)
// and try_receive/try_recv/try_pop never wait. Also close, closed/is_closed, size, empty.
AnyModel channel();
AnyModel channel(std::size_t capacity);

// get(k), put(k, string), append(k, string), on strings that start empty.
AnyModel kv();

// txn(steps) -> the steps with the values read, on keys that start null. A step is
// ["read", key, null] or ["write", key, value].
AnyModel multi_register();

}  // namespace linsift::models
