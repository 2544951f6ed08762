// The program from which releases saved the schedules and histories beside it.
//
// It is frozen, as a user's code would be: add tests, but change none that a saved file names.
#include <linsift/linsift.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>

namespace {

using namespace std::chrono_literals;

// It frees a node that another thread may still be using.
class Stack {
 public:
  void push(int value) {
    auto* node = new Node{value, top_.load()};
    while (!top_.compare_exchange_weak(node->next, node)) continue;
  }

  std::optional<int> pop() {
    Node* node = top_.load();
    while (node != nullptr && !top_.compare_exchange_weak(node, node->next)) continue;
    if (node == nullptr) return std::nullopt;
    const int value = node->value;
    delete node;
    return value;
  }

 private:
  struct Node {
    int value;
    Node* next;
  };
  std::atomic<Node*> top_{nullptr};
};

// Each operation has one fault.
class Faults {
 public:
  int add(int n) {
    const int old = count_.load();
    count_.store(old + n);
    return old;
  }

  // The lock is tested and then set, in two steps.
  int add_under_spin_lock(int n) {
    while (busy_.load()) std::this_thread::yield();
    busy_.store(true);
    const int old = add(n);
    busy_.store(false);
    return old;
  }

  void lock_forwards() {
    const std::lock_guard outer(first_);
    const std::lock_guard inner(second_);
  }
  void lock_backwards() {
    const std::lock_guard outer(second_);
    const std::lock_guard inner(first_);
  }

  void keep_spin_lock() {
    while (busy_.exchange(true)) continue;
  }
  void pass_spin_lock() {
    keep_spin_lock();
    busy_.store(false);
  }

  void clear() { target_.store(nullptr); }
  int follow() { return target_.load() == nullptr ? 0 : target_.load()->load(); }

  void visit() {
    if (count_.fetch_add(1) != 0) throw std::runtime_error("two at once");
    count_.fetch_sub(1);
  }

  void add_twice() {
    add(1);
    add(1);
  }
  bool is_even() const { return count_.load() % 2 == 0; }

  void drop() {
    if (busy_.load()) return;
    busy_.store(true);
    delete owned_;
  }

  void scribble() { plain_ = 1; }

 private:
  std::atomic<int> count_{0};
  std::atomic<bool> busy_{false};
  std::atomic<std::atomic<int>*> target_{&count_};
  std::mutex first_;
  std::mutex second_;
  int* owned_ = new int(0);
  int plain_ = 0;
};

void hand_over(std::memory_order order) {
  std::atomic<int> payload{0};
  std::atomic<bool> ready{false};
  const std::jthread sender([&] {
    payload.store(7, std::memory_order_relaxed);
    ready.store(true, order);
  });
  if (ready.load(std::memory_order_acquire)) {
    linsift::require(payload.load(std::memory_order_relaxed) == 7, "the payload is there");
  }
}

void count_on_answer_within(std::chrono::milliseconds limit) {
  std::mutex mutex;
  std::condition_variable answered;
  bool done = false;
  const std::jthread helper([&] {
    const std::lock_guard lock(mutex);
    done = true;
    answered.notify_one();
  });
  std::unique_lock lock(mutex);
  linsift::require(answered.wait_for(lock, limit, [&] { return done; }), "answered in time");
}

void count_on_bounded_spin() {
  std::atomic<bool> done{false};
  const std::jthread helper([&] { done.store(true); });
  int turns = 0;
  while (!done.load() && turns < 50) ++turns;
  linsift::require(turns < 50, "answered in time");
}

void count_on_weak_exchange() {
  std::atomic<int> value{0};
  const std::jthread reader([&] { (void)value.load(); });
  int expected = 0;
  linsift::require(value.compare_exchange_weak(expected, 1), "the exchange succeeds");
}

void count_on_new_address() {
  std::atomic<int*> slot{new int(1)};
  const int* const first = slot.load();
  std::jthread([&] {
    delete slot.exchange(nullptr);
    slot.store(new int(2));
  }).join();
  linsift::require(slot.load() != first, "a new block has a new address");
  delete slot.load();
}

}  // namespace

int main(int argc, char** argv) {
  linsift::Test<Faults> lost_update("lost_update");
  lost_update.model(linsift::models::counter());
  lost_update.op("add", &Faults::add, linsift::gen::range(1, 9));

  linsift::Test<Faults> spin_lock("spin_lock");
  spin_lock.model(linsift::models::counter());
  spin_lock.op("add", &Faults::add_under_spin_lock, linsift::gen::range(1, 9));

  linsift::Test<Stack> stack("stack");
  stack.model(linsift::models::stack());
  stack.op("push", &Stack::push, linsift::gen::unique());
  stack.op("pop", &Stack::pop);

  linsift::Test<Faults> lock_order("lock_order");
  lock_order.op("forwards", &Faults::lock_forwards);
  lock_order.op("backwards", &Faults::lock_backwards);

  linsift::Test<Faults> kept_lock("kept_lock");
  kept_lock.op("keep", &Faults::keep_spin_lock);

  linsift::Test<Faults> blocking("blocking");
  blocking.op("pass", &Faults::pass_spin_lock);

  linsift::Test<Faults> null_pointer("null_pointer");
  null_pointer.op("clear", &Faults::clear);
  null_pointer.op("follow", &Faults::follow);

  linsift::Test<Faults> throwing("throwing");
  throwing.op("visit", &Faults::visit);

  linsift::Test<Faults> parity("parity");
  parity.op("add_twice", &Faults::add_twice);
  parity.invariant(&Faults::is_even);

  linsift::Test<Faults> dropping("dropping");
  dropping.op("drop", &Faults::drop);

  linsift::Test<Faults> scribbling("scribbling");
  scribbling.op("scribble", &Faults::scribble);

  linsift::Program relaxed_flag("relaxed_flag", [] { hand_over(std::memory_order_relaxed); });
  linsift::Program short_wait("short_wait", [] { count_on_answer_within(1ms); });
  linsift::Program long_wait("long_wait", [] { count_on_answer_within(1h); });  // It is correct.
  linsift::Program bounded_spin("bounded_spin", count_on_bounded_spin);
  linsift::Program weak_exchange("weak_exchange", count_on_weak_exchange);
  linsift::Program reused_address("reused_address", count_on_new_address);

  return linsift::run_main(argc, argv, lost_update, spin_lock, stack, lock_order, kept_lock,
                           blocking, null_pointer, throwing, parity, dropping, scribbling,
                           relaxed_flag, short_wait, long_wait, bounded_spin, weak_exchange,
                           reused_address);
}
