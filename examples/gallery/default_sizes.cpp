// The containers that have default sizes, left at them. The search finds their thresholds itself.
#include <linsift/linsift.h>

// xenium's headers use these without including them.
#include <array>
#include <cassert>
#include <cstdint>
#include <stdexcept>
// Now the libraries.
#include <cds/container/msqueue.h>
#include <cds/container/treiber_stack.h>
#include <cds/gc/hp.h>
#include <cds/init.h>
#include <concurrentqueue/concurrentqueue.h>
#include <readerwriterqueue/readerwriterqueue.h>
#include <tbb/concurrent_hash_map.h>
#include <tbb/concurrent_priority_queue.h>
#include <tbb/concurrent_queue.h>

#include <libcuckoo/cuckoohash_map.hh>
#include <xenium/harris_michael_hash_map.hpp>
#include <xenium/michael_scott_queue.hpp>
#include <xenium/reclamation/generic_epoch_based.hpp>
#include <xenium/reclamation/hazard_pointer.hpp>

#include "popping.h"

namespace {

namespace gen = linsift::gen;
namespace models = linsift::models;

constexpr auto kPush = [](auto& c, int v) { c.push(v); };
constexpr auto kPop = [](auto& c, int& v) { return c.pop(v); };
constexpr auto kTryPop = [](auto& c, int& v) { return c.try_pop(v); };
constexpr auto kEnqueue = [](auto& q, int v) { return q.enqueue(v); };
constexpr auto kTryDequeue = [](auto& q, int& v) { return q.try_dequeue(v); };

template <class Container>
auto collection(const char* name, const linsift::AnyModel& model, auto pop) {
  linsift::Test<Container> test(name);
  test.model(model);
  test.op("push", kPush, gen::unique());
  test.op("pop", popping(pop));
  return test;
}

auto concurrent_queue() {
  linsift::Test<moodycamel::ConcurrentQueue<int>> test("moodycamel");
  test.model(models::per_producer_queue());
  test.op("enqueue", kEnqueue, gen::unique());
  test.op("try_dequeue", popping(kTryDequeue)).as("pop").may_fail();
  return test;
}

auto reader_writer_queue() {
  linsift::Test<moodycamel::ReaderWriterQueue<int>> test("readerwriterqueue");
  test.model(models::queue());
  test.op("enqueue", kEnqueue, gen::unique()).role("producer");
  test.op("try_dequeue", popping(kTryDequeue)).as("pop").role("consumer");
  return test;
}

// With more keys than a first table holds.
template <class Map>
auto map(const char* name, auto insert, auto contains) {
  linsift::Test<Map> test(name);
  test.model(models::set());
  const auto key = gen::range(0, 4095);
  test.op("insert", insert, key);
  test.op(
      "erase", [](Map& m, int k) -> bool { return m.erase(k); }, key);
  test.op("contains", contains, key);
  return test;
}

// The library's set-up. It outlives the container, whose destructor needs a registered thread.
struct Libcds {
  Libcds() {
    cds::Initialize();
    collector.emplace();
    cds::threading::Manager::attachThread();
  }
  ~Libcds() {
    cds::threading::Manager::detachThread();
    collector.reset();
    cds::Terminate();
  }

  std::optional<cds::gc::HP> collector;
};

template <class Container>
struct Collected : Libcds, Container {};

template <class Container>
auto collected(const char* name, const linsift::AnyModel& model) {
  auto test = collection<Collected<Container>>(name, model, kPop);
  test.on_thread_start([](Container&) { cds::threading::Manager::attachThread(); });
  test.on_thread_end([](Container&) { cds::threading::Manager::detachThread(); });
  return test;
}

using Hazards = xenium::policy::reclaimer<xenium::reclamation::hazard_pointer<>>;
using Epochs = xenium::policy::reclaimer<xenium::reclamation::epoch_based<>>;

}  // namespace

int main(int argc, char** argv) {
  const auto emplace = [](auto& m, int k) -> bool { return m.emplace(k, k); };
  const auto contains = [](auto& m, int k) { return m.contains(k); };
  return linsift::run_main(
      argc, argv, concurrent_queue(), reader_writer_queue(),
      collection<xenium::michael_scott_queue<int, Hazards>>("xenium_hazards", models::queue(),
                                                            kTryPop),
      map<xenium::harris_michael_hash_map<int, int, Epochs>>("xenium_hash_map", emplace, contains),
      collection<tbb::concurrent_queue<int>>("tbb_queue", models::queue(), kTryPop),
      collection<tbb::concurrent_priority_queue<int>>(
          "tbb_priority_queue", models::priority_queue(models::Order::kLargestFirst), kTryPop),
      map<tbb::concurrent_hash_map<int, int>>("tbb_hash_map", emplace,
                                              [](auto& m, int k) { return m.count(k) != 0; }),
      map<libcuckoo::cuckoohash_map<int, int>>(
          "libcuckoo", [](auto& m, int k) { return m.insert(k, k); }, contains),
      collected<cds::container::TreiberStack<cds::gc::HP, int>>("libcds_stack", models::stack()),
      collected<cds::container::MSQueue<cds::gc::HP, int>>("libcds_queue", models::queue()));
}
