// A share of the default search runs under weak memory, and fails only on what no contract allows.
//
// A ring with no release hands out an item before it is written. Its sound twin can answer both
// "full" and "empty" from stale indices, and passes whatever model it has.
// expect explore relaxed_ring --seed 0..3 => fails:not-linearizable matching needs weak memory
// expect explore relaxed_ring --memory sc --executions 20000 => passes
// expect explore relaxed_ring --mode exhaustive => complete
// expect explore relaxed_custom => fails:not-linearizable
// expect explore relaxed_no_model => fails:not-linearizable
// expect explore sound_ring --executions 60000 => passes matching "executions":60000.*"stale-results"
// expect explore sound_ring --memory weak => fails:not-linearizable
// expect races sound_ring --executions 3000 => passes
// expect explore sound_custom --executions 60000 => passes matching "stale-results"
// expect explore sound_no_model --executions 30000 => passes
//
// Two keys may be seen in either order.
// expect explore two_keys --executions 20000 => passes
// expect explore two_keys --scenario "insert(0) contains(1) | insert(1) contains(0)" --executions 5000 => passes matching "stale-results"
// expect explore two_keys --memory weak => fails:not-linearizable
//
// An assertion counts too.
// expect explore relaxed_flag => fails:assertion matching needs weak memory
// expect explore released_flag --executions 5000 => passes matching "limits":\[\]
// label slow
#include <linsift/linsift.h>

#include <array>
#include <atomic>
#include <deque>
#include <optional>
#include <thread>

namespace {

using enum std::memory_order;

struct Ring {
  bool push(int value) {
    const unsigned at = tail.load(relaxed);
    if (at - head.load(acquire) == 2) return false;
    slots[at % 2].store(value, relaxed);
    if (releases) {
      tail.store(at + 1, release);
    } else {
      tail.store(at + 1, relaxed);
    }
    return true;
  }
  std::optional<int> pop() {
    const unsigned at = head.load(relaxed);
    if (at == tail.load(acquire)) return std::nullopt;
    const int value = slots[at % 2].load(relaxed);
    head.store(at + 1, release);
    return value;
  }

  bool releases = false;
  std::array<std::atomic<int>, 2> slots = {};
  std::atomic<unsigned> head = 0;
  std::atomic<unsigned> tail = 0;
};

linsift::Test<Ring> ring_test(const char* name, bool releases, bool has_model) {
  linsift::Test<Ring> test(name, [=] { return Ring{.releases = releases}; });
  if (has_model) test.model(linsift::models::queue(2));
  test.op("push", &Ring::push, linsift::gen::unique()).role("producer");
  test.op("pop", &Ring::pop).role("consumer");
  return test;
}

// Here "full" and "empty" are both -1, which linsift cannot know for a failure.
linsift::Test<Ring> custom_test(const char* name, bool releases) {
  using Items = std::deque<int>;
  linsift::Model<Items> model;
  model.op("push", [](Items& items, int value) {
    if (items.size() == 2) return -1;
    items.push_back(value);
    return 1;
  });
  model.op("pop", [](Items& items) {
    if (items.empty()) return -1;
    const int value = items.front();
    items.pop_front();
    return value;
  });
  linsift::Test<Ring> test(name, [=] { return Ring{.releases = releases}; });
  test.model(model);
  const auto push = [](Ring& ring, int value) { return ring.push(value) ? 1 : -1; };
  test.op("push", push, linsift::gen::unique()).role("producer");
  test.op("pop", [](Ring& ring) { return ring.pop().value_or(-1); }).role("consumer");
  return test;
}

auto two_keys_test() {
  using Flags = std::array<std::atomic<bool>, 2>;
  linsift::Test<Flags> test("two_keys");
  test.model(linsift::models::set());
  const auto key = linsift::gen::range(0, 1);
  test.op(
      "insert", [](Flags& flags, int k) { return !flags[k].exchange(true, relaxed); }, key);
  test.op(
      "contains", [](Flags& flags, int k) { return flags[k].load(relaxed); }, key);
  return test;
}

template <std::memory_order kPublish>
void pass_message() {
  std::atomic<int> data = 0;
  std::atomic<bool> ready = false;
  std::thread writer([&] {
    data.store(1, relaxed);
    ready.store(true, kPublish);
  });
  if (ready.load(acquire)) linsift::require(data.load(relaxed) == 1, "the data came first");
  writer.join();
}

}  // namespace

int main(int argc, char** argv) {
  return linsift::run_main(
      argc, argv, ring_test("relaxed_ring", false, true), ring_test("sound_ring", true, true),
      ring_test("relaxed_no_model", false, false), ring_test("sound_no_model", true, false),
      custom_test("relaxed_custom", false), custom_test("sound_custom", true), two_keys_test(),
      linsift::Program("relaxed_flag", pass_message<relaxed>),
      linsift::Program("released_flag", pass_message<release>));
}
