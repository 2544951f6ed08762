// Calls as glibc and Linux have them. Each use is correct, except those named bug_*.
// expect races mmap_shared --executions 300 => passes
// expect races mmap_lfs --executions 300 => passes
// expect races mmap_reserve --executions 300 => passes
// expect races remap --executions 300 => passes
// expect races realloc_array --executions 300 => passes
// expect races bitset_wake_one --executions 300 => passes
// expect races wake_uint_max --executions 300 => passes
// expect races robust --executions 300 => passes
// expect races timed_join --executions 300 => passes
// expect races try_join --executions 300 => passes
// expect races c11_mutex --executions 300 => passes
// expect races c11_thread --executions 300 => passes
// expect races reseed --executions 300 => passes
// expect races cond_eperm --executions 300 => passes
// expect races arc4 --executions 300 => passes
// expect explore bug_bitset_wrong_mask => fails
// expect explore bug_writer_preference => fails
// expect explore bug_c11_mutex => fails
// expect explore bug_bad_nsec => fails
// expect explore bug_wrong_clock => fails
#include <linsift/linsift.h>
#include <linux/futex.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

namespace {

using linsift::require;
long futex(std::atomic<int>* w, int op, long v, unsigned mask = 0) {
  return syscall(SYS_futex, w, op | FUTEX_PRIVATE_FLAG, v, nullptr, nullptr, mask);
}

void use_and_unmap(void* p, size_t n) {
  require(p != MAP_FAILED, "mmap");
  auto* a = new (p) std::atomic<int>(0);
  std::thread t([&] { a->fetch_add(1); });
  a->fetch_add(1);
  t.join();
  require(a->load() == 2, "two");
  munmap(p, n);
}

void mmap_shared() {
  use_and_unmap(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                4096);
}

// What mmap() compiles to under -D_FILE_OFFSET_BITS=64.
void mmap_lfs() {
  use_and_unmap(mmap64(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                4096);
}

void mmap_reserve() {
  void* p = mmap(nullptr, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(p, 4096, PROT_READ | PROT_WRITE);
  use_and_unmap(p, 8192);
}

void bitset_wake_one() {  // Two kinds of waiter on one word, as folly::SharedMutex has.
  std::atomic<int> word = 0;
  std::thread r([&] {
    for (int v; !((v = word) & 1);) futex(&word, FUTEX_WAIT_BITSET, v, 1);
  });
  std::thread w([&] {
    for (int v; !((v = word) & 2);) futex(&word, FUTEX_WAIT_BITSET, v, 2);
  });
  word |= 2;
  futex(&word, FUTEX_WAKE_BITSET, 1, 2);
  w.join();
  word |= 1;
  futex(&word, FUTEX_WAKE_BITSET, 1, 1);
  r.join();
}

void bug_bitset_wrong_mask() {  // Hangs for real: the wake's mask misses the waiter.
  std::atomic<int> word = 0;
  std::thread w([&] {
    while (word == 0) futex(&word, FUTEX_WAIT_BITSET, 0, 1);
  });
  usleep(20000);
  word = 1;
  futex(&word, FUTEX_WAKE_BITSET, INT_MAX, 2);
  w.join();
}

void wake_uint_max() {
  std::atomic<int> word = 0;
  std::thread w([&] {
    while (word == 0) futex(&word, FUTEX_WAIT, 0);
  });
  usleep(20000);
  word = 1;
  futex(&word, FUTEX_WAKE, UINT_MAX);
  w.join();
}

void robust() {
  pthread_mutexattr_t a;
  pthread_mutexattr_init(&a);
  pthread_mutexattr_setrobust(&a, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_t m;
  pthread_mutex_init(&m, &a);
  std::thread([&] { pthread_mutex_lock(&m); }).join();
  require(pthread_mutex_lock(&m) == EOWNERDEAD, "owner dead");
  pthread_mutex_consistent(&m);
  pthread_mutex_unlock(&m);
}

void bug_writer_preference() {  // Hangs for real.
  pthread_rwlock_t l = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  pthread_rwlock_rdlock(&l);
  std::thread w([&] {
    pthread_rwlock_wrlock(&l);
    pthread_rwlock_unlock(&l);
  });
  usleep(20000);
  pthread_rwlock_rdlock(&l);
  pthread_rwlock_unlock(&l);
  pthread_rwlock_unlock(&l);
  w.join();
}

void timed_join() {
  pthread_t t;
  pthread_create(
      &t, nullptr, [](void*) -> void* { return nullptr; }, nullptr);
  timespec at;
  clock_gettime(CLOCK_REALTIME, &at);
  at.tv_sec += 10;
  require(pthread_timedjoin_np(t, nullptr, &at) == 0, "joined in ten seconds");
}

void try_join() {
  pthread_t t;
  pthread_create(
      &t, nullptr, [](void*) -> void* { return nullptr; }, nullptr);
  while (pthread_tryjoin_np(t, nullptr) != 0) sched_yield();
}

void c11_mutex() {
  mtx_t m;
  mtx_init(&m, mtx_plain);
  int n = 0;
  auto f = [&] {
    mtx_lock(&m);
    ++n;
    mtx_unlock(&m);
  };
  std::thread t(f);
  f();
  t.join();
  require(n == 2, "two");
}

void bug_c11_mutex() {  // Check, unlock, then act.
  mtx_t m;
  mtx_init(&m, mtx_plain);
  int n = 0;
  auto f = [&] {
    mtx_lock(&m);
    int v = n;
    mtx_unlock(&m);
    mtx_lock(&m);
    n = v + 1;
    mtx_unlock(&m);
  };
  std::thread t(f);
  f();
  t.join();
  require(n == 2, "two");
}

void c11_thread() {
  static std::atomic<int> n;
  n = 0;
  auto f = [](void*) {
    for (int i = 0; i < 3; ++i) ++n;
    return 0;
  };
  thrd_t t;
  thrd_create(&t, f, nullptr);
  f(nullptr);
  thrd_join(t, nullptr);
  require(n == 6, "six");
}

void realloc_array() {
  int* p = static_cast<int*>(malloc(16));
  p[0] = 7;
  p = static_cast<int*>(reallocarray(p, 64, sizeof *p));
  require(p != nullptr && p[0] == 7, "kept");
  free(p);
}

void remap() {
  void* p = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<volatile int*>(p) = 7;
  p = mremap(p, 4096, 1 << 20, MREMAP_MAYMOVE);
  require(p != MAP_FAILED && *static_cast<volatile int*>(p) == 7, "kept");
  munmap(p, 1 << 20);
}

void reseed() {
  srand(42);
  int a = rand();
  srand(42);
  require(a == rand(), "same seed, same number");
}

void cond_eperm() {
  pthread_mutex_t m = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  pthread_cond_t c = PTHREAD_COND_INITIALIZER;
  require(pthread_cond_wait(&c, &m) == EPERM, "EPERM");
}

void bug_bad_nsec() {  // The classic: tv_nsec is not carried. glibc answers EINVAL at once.
  pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t c = PTHREAD_COND_INITIALIZER;
  timespec at;
  clock_gettime(CLOCK_REALTIME, &at);
  at.tv_nsec += 1'500'000'000;
  pthread_mutex_lock(&m);
  require(pthread_cond_timedwait(&c, &m, &at) != EINVAL, "valid deadline");
  pthread_mutex_unlock(&m);
}

void bug_wrong_clock() {  // A monotonic deadline on a realtime condition: for real it times out at
                          // once.
  pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t c = PTHREAD_COND_INITIALIZER;
  timespec at, now;
  clock_gettime(CLOCK_MONOTONIC, &at);
  at.tv_sec += 1;
  pthread_mutex_lock(&m);
  while (pthread_cond_timedwait(&c, &m, &at) != ETIMEDOUT) {
  }
  pthread_mutex_unlock(&m);
  clock_gettime(CLOCK_MONOTONIC, &now);
  require(now.tv_sec >= at.tv_sec, "waited until the deadline");
}

void arc4() {
  std::atomic<unsigned> a;
  a = arc4random();
}

}  // namespace

int main(int argc, char** argv) {
#define P(f) \
  { #f, f }
  const std::pair<const char*, void (*)()> all[] = {P(mmap_shared),
                                                    P(mmap_lfs),
                                                    P(mmap_reserve),
                                                    P(bitset_wake_one),
                                                    P(bug_bitset_wrong_mask),
                                                    P(wake_uint_max),
                                                    P(robust),
                                                    P(bug_writer_preference),
                                                    P(timed_join),
                                                    P(try_join),
                                                    P(c11_mutex),
                                                    P(bug_c11_mutex),
                                                    P(c11_thread),
                                                    P(realloc_array),
                                                    P(remap),
                                                    P(reseed),
                                                    P(cond_eperm),
                                                    P(bug_bad_nsec),
                                                    P(bug_wrong_clock),
                                                    P(arc4)};
  std::vector<linsift::Program> programs;
  programs.reserve(std::size(all));
  for (auto [name, f] : all) programs.emplace_back(name, [f = f] { std::thread(f).join(); });
  return linsift::run_main(argc, argv, programs);
}
