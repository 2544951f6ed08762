// A Treiber stack that recycles its nodes. With no version in the head, a pop whose top node has
// been popped and pushed again in the meantime installs a stale successor: ABA.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

namespace planted {

template <bool kFixed>
class PoolStack {
 public:
  static constexpr int kCapacity = 127;

  void push(int value) {
    std::uint32_t index = take(free_);
    if (index == 0) index = ++used_;
    nodes_.at(index).value = value;
    put(head_, index);
  }

  std::optional<int> pop() {
    const std::uint32_t index = take(head_);
    if (index == 0) return std::nullopt;
    const int value = nodes_[index].value;
    put(free_, index);
    return value;
  }

 private:
  // A version, above the index of the first node; 0 is none.
  using List = std::atomic<std::uint64_t>;

  struct Node {
    int value = 0;
    std::atomic<std::uint32_t> next = 0;
  };

  static std::uint64_t successor(std::uint64_t top, std::uint32_t index) {
    return (kFixed ? ((top >> 32) + 1) << 32 : 0) | index;
  }

  void put(List& list, std::uint32_t index) {
    std::uint64_t top = list.load();
    do {
      nodes_[index].next = static_cast<std::uint32_t>(top);
    } while (!list.compare_exchange_weak(top, successor(top, index)));
  }

  std::uint32_t take(List& list) {
    std::uint64_t top = list.load();
    while (const auto index = static_cast<std::uint32_t>(top)) {
      if (list.compare_exchange_weak(top, successor(top, nodes_[index].next))) return index;
    }
    return 0;
  }

  List head_ = 0;
  List free_ = 0;
  std::atomic<std::uint32_t> used_ = 0;
  std::array<Node, kCapacity + 1> nodes_;
};

}  // namespace planted
