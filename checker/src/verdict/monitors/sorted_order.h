// A stable sort by integer keys, in linear time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "monitors/large_vector.h"
#include "monitors/subject.h"

namespace linsift::checker::monitors {

// Sorts by the `count` bits that start at bit `low`, keeping the order of equals. All higher bits
// must be zero.
void sort_by_bits(std::vector<std::uint64_t>& words, int low, int count);

// 0 to `size` - 1, ascending by `key_of`, which gives anything that fits an int64_t.
template <class KeyOf>
std::vector<Index> sorted_order(std::size_t size, KeyOf key_of) {
  std::vector<Index> order = with_size<Index>(size);
  std::iota(order.begin(), order.end(), 0);
  std::int64_t least = INT64_MAX;
  std::int64_t greatest = INT64_MIN;
  bool sorted = true;
  for (Index i = 0; i < size; ++i) {
    const std::int64_t key = key_of(i);
    sorted &= key >= greatest;
    least = std::min(least, key);
    greatest = std::max(greatest, key);
  }
  if (sorted) return order;

  // A word holds an index, and above it as much of the key as fits: nearly always all of it.
  const auto above_least = [least](std::int64_t key) {
    return static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(least);
  };
  const auto key_bits = static_cast<int>(std::bit_width(above_least(greatest)));
  const auto index_bits = static_cast<int>(std::bit_width(size));
  const int room = 64 - index_bits;
  std::vector<std::uint64_t> words = with_size<std::uint64_t>(size);
  for (int done = 0; done < key_bits; done += room) {
    for (std::size_t i = 0; i < size; ++i) {
      words[i] = above_least(key_of(order[i])) >> done << index_bits | order[i];
    }
    sort_by_bits(words, index_bits, std::min(room, key_bits - done));
    for (std::size_t i = 0; i < size; ++i) order[i] = static_cast<Index>(words[i] << room >> room);
  }
  return order;
}

// Two numbers as one key, `major` first. `major` must be under 2^31.
inline std::int64_t key_of_pair(std::uint32_t major, std::uint32_t minor) {
  return std::int64_t{major} << 32 | minor;
}

// Puts `elements` in ascending order of `key_of(element)`, keeping the order of equals.
template <class T, class KeyOf>
void sort_by_key(std::vector<T>& elements, KeyOf key_of) {
  std::vector<T> sorted = with_capacity<T>(elements.size());
  for (const Index at :
       sorted_order(elements.size(), [&](Index i) { return key_of(elements[i]); })) {
    sorted.push_back(elements[at]);
  }
  elements = std::move(sorted);
}

}  // namespace linsift::checker::monitors
