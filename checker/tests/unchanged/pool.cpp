// A shared library whose static object starts a thread, and joins it at exit. It is C++11.
#include <atomic>
#include <cstdlib>
#include <thread>

namespace {

struct Pool {
  Pool() : worker([this] { add(); }) {}
  ~Pool() {
    worker.join();
    if (total != 2) std::abort();
  }
  void add() { std::getenv("FAULTY") != nullptr ? total.store(total + 1) : void(++total); }

  std::atomic<int> total{0};
  std::thread worker;
} pool;

}  // namespace

void add_in_pool() { pool.add(); }
