// Insertion sort while it is cheap, as it is on the stamps of most histories; then radix sort.
#include "monitors/sorted_order.h"

namespace linsift::checker::monitors {
namespace {

constexpr std::size_t kMovesPerWord = 8;
constexpr std::size_t kFreeMoves = 4096;
constexpr int kWidestDigit = 12;

// Gives up, with equals still in order, once the words prove to be far from sorted.
bool try_insertion_sort(std::vector<std::uint64_t>& words, int low) {
  const std::uint64_t ignored = (std::uint64_t{1} << low) - 1;
  std::size_t moves = 0;
  for (std::size_t next = 1; next < words.size(); ++next) {
    const std::uint64_t word = words[next];
    std::size_t at = next;
    for (; at > 0 && words[at - 1] > (word | ignored); --at) words[at] = words[at - 1];
    words[at] = word;
    moves += next - at;
    if (moves > kFreeMoves + kMovesPerWord * next) return false;
  }
  return true;
}

}  // namespace

void sort_by_bits(std::vector<std::uint64_t>& words, int low, int count) {
  if (try_insertion_sort(words, low)) return;
  const int passes = (count + kWidestDigit - 1) / kWidestDigit;
  const int width = (count + passes - 1) / passes;
  const std::uint64_t mask = (std::uint64_t{1} << width) - 1;
  std::vector<std::uint64_t> moved = with_size<std::uint64_t>(words.size());
  std::vector<Index> places;
  for (int shift = low; shift < low + count; shift += width) {
    places.assign(mask + 1, 0);
    for (const std::uint64_t word : words) ++places[word >> shift & mask];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), Index{0});
    for (const std::uint64_t word : words) moved[places[word >> shift & mask]++] = word;
    words.swap(moved);
  }
}

}  // namespace linsift::checker::monitors
