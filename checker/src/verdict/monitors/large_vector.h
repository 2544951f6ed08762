// Large tables that are used once spend more time in page faults than in work, unless their pages
// are huge.
#pragma once

#include <cstddef>
#include <vector>

#include "monitors/deadline.h"
#include "values/huge_pages.h"

namespace linsift::checker::monitors {

// An empty vector with room for `capacity` elements. Room that is never used costs no memory.
template <class T>
std::vector<T> with_capacity(std::size_t capacity) {
  constexpr std::size_t kWorthTiming = 4096;
  if (capacity >= kWorthTiming) check_deadline();
  std::vector<T> table;
  table.reserve(capacity);
  histories::prefer_huge_pages(table.data(), capacity * sizeof(T));
  return table;
}

template <class T>
std::vector<T> with_size(std::size_t size) {
  std::vector<T> table = with_capacity<T>(size);
  table.resize(size);
  return table;
}

}  // namespace linsift::checker::monitors
