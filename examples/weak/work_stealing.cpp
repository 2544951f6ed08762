// Chase and Lev's work-stealing deque, at a fixed size, with the orders of Lê, Pop, Cohen and Zappa
// Nardelli. With no seq_cst fence in pop, the owner can miss the thieves' progress: under
// --memory weak, it takes an item that has been stolen.
#include <linsift/linsift.h>

#include <array>
#include <atomic>
#include <optional>

namespace {

template <bool kFenced>
class Deque {
 public:
  void push(int value) {
    const int bottom = bottom_.load(std::memory_order_relaxed);
    items_.at(bottom).store(value, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_release);
    bottom_.store(bottom + 1, std::memory_order_relaxed);
  }

  std::optional<int> pop() {
    const int bottom = bottom_.load(std::memory_order_relaxed) - 1;
    bottom_.store(bottom, std::memory_order_relaxed);
    if (kFenced) std::atomic_thread_fence(std::memory_order_seq_cst);
    const int top = top_.load(std::memory_order_relaxed);
    if (top < bottom) return items_.at(bottom).load(std::memory_order_relaxed);
    const std::optional<int> last = top == bottom ? take_top(top) : std::nullopt;
    bottom_.store(bottom + 1, std::memory_order_relaxed);
    return last;
  }

  std::optional<int> steal() {
    const int top = top_.load(std::memory_order_acquire);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return top < bottom_.load(std::memory_order_acquire) ? take_top(top) : std::nullopt;
  }

 private:
  std::optional<int> take_top(int top) {
    const int value = items_.at(top).load(std::memory_order_relaxed);
    const bool won = top_.compare_exchange_strong(top, top + 1, std::memory_order_seq_cst,
                                                  std::memory_order_relaxed);
    return won ? std::optional(value) : std::nullopt;
  }

  std::atomic<int> top_ = 0;
  std::atomic<int> bottom_ = 0;
  std::array<std::atomic<int>, 256> items_{};
};

template <class T>
void declare(linsift::Test<T>& test) {
  test.model(linsift::models::work_stealing_deque());
  test.options().max_operations = 256;  // Its array neither grows nor wraps.
  test.op("push", &T::push, linsift::gen::unique()).role("owner");
  test.op("pop", &T::pop).role("owner");
  test.op("steal", &T::steal).may_fail();
}

}  // namespace

int main(int argc, char** argv) {
  linsift::Test<Deque<false>> broken("work_stealing");
  linsift::Test<Deque<true>> fixed("work_stealing_fixed");
  declare(broken);
  declare(fixed);
  return linsift::run_main(argc, argv, broken, fixed);
}
