// Memory that a process shares with the workers that it forks afterwards.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

namespace linsift::checker {

// Zeroed, and backed only where it is touched. Throws std::bad_alloc.
std::shared_ptr<void> map_shared(std::size_t bytes);

// `count` objects whose bytes start as zero: atomics and other plain data, with no pointers.
template <class T>
class Shared {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  explicit Shared(std::size_t count = 1) : memory_(map_shared(count * sizeof(T))) {}

  T* operator->() const { return static_cast<T*>(memory_.get()); }
  T& operator*() const { return *operator->(); }
  T& operator[](std::size_t index) const { return operator->()[index]; }

 private:
  std::shared_ptr<void> memory_;
};

}  // namespace linsift::checker
