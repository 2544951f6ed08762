// libcds with hazard pointers. Each thread registers, and scans for nodes to free when it leaves.
// The scan is in libcds.so, which is not instrumented.
#include <cds/container/msqueue.h>
#include <cds/container/skip_list_set_hp.h>
#include <cds/container/treiber_stack.h>
#include <cds/gc/hp.h>
#include <cds/init.h>
#include <linsift/linsift.h>

#include "popping.h"

namespace {

namespace gen = linsift::gen;
using cds::gc::HP;
using cds::threading::Manager;

// The library's set-up. It outlives the container, whose destructor needs a registered thread.
struct Library {
  Library() {
    cds::Initialize();
    collector.emplace(/*nHazardPtrCount=*/16, /*nMaxThreadCount=*/4);
    Manager::attachThread();
  }
  ~Library() {
    Manager::detachThread();
    collector.reset();
    cds::Terminate();
  }

  std::optional<HP> collector;
};

template <class Container>
struct Collected : Library, Container {};

template <class Container>
auto registered(const char* name, const linsift::AnyModel& model) {
  linsift::Test<Collected<Container>> test(name);
  test.options().memory = linsift::Memory::kSc;  // Its hazard pointers rely on x86-64's order.
  test.model(model);
  test.on_thread_start([](Container&) { Manager::attachThread(); });
  test.on_thread_end([](Container&) { Manager::detachThread(); });
  return test;
}

template <class Container>
auto push_and_pop(const char* name, const linsift::AnyModel& model) {
  auto test = registered<Container>(name, model);
  test.op(
      "push", [](Container& c, int v) { return c.push(v); }, gen::unique());
  test.op("pop", popping([](Container& c, int& v) { return c.pop(v); }));
  return test;
}

struct Low : cds::container::skip_list::traits {
  using less = std::less<int>;
  using random_level_generator = cds::container::skip_list::turbo<5>;
};

// An erase that loses to another says false, while contains still finds the key.
auto skip_list(const char* name, bool strict) {
  using Set = cds::container::SkipListSet<HP, int, Low>;
  auto test = registered<Set>(name, linsift::models::set());
  const auto key = gen::range(0, 2);
  test.op(
      "insert", [](Set& s, int k) { return s.insert(k); }, key);
  auto erase = test.op(
      "erase", [](Set& s, int k) { return s.erase(k); }, key);
  if (!strict) erase.may_fail();
  test.op(
      "contains", [](Set& s, int k) { return s.contains(k); }, key);
  return test;
}

}  // namespace

int main(int argc, char** argv) {
  using Stack = cds::container::TreiberStack<HP, int>;
  using Queue = cds::container::MSQueue<HP, int>;
  return linsift::run_main(
      argc, argv, push_and_pop<Stack>("libcds_stack", linsift::models::stack()),
      push_and_pop<Queue>("libcds_queue", linsift::models::queue()),
      skip_list("libcds_skip_list", false), skip_list("libcds_skip_list_strict", true));
}
