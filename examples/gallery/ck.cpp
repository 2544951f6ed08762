// Concurrency Kit's ring, for many producers and consumers, and its spin locks. All their atomics
// are inline assembly.
#include <linsift/linsift.h>

#include <array>
#include <cstdint>
#include <utility>

// The header returns `false` as a pointer, which only C allows.
#define false 0
#include <ck_ring.h>
#include <spinlock/dec.h>
#include <spinlock/fas.h>
#include <spinlock/ticket.h>
#undef false

namespace {

class Ring {
 public:
  // One slot always stays empty.
  static constexpr unsigned kCapacity = 3;

  Ring() { ck_ring_init(&ring_, kCapacity + 1); }

  bool push(std::intptr_t v) {
    return ck_ring_enqueue_mpmc(&ring_, slots_.data(), reinterpret_cast<void*>(v));
  }
  std::optional<std::intptr_t> pop() {
    void* item = nullptr;
    if (!ck_ring_dequeue_mpmc(&ring_, slots_.data(), &item)) return std::nullopt;
    return reinterpret_cast<std::intptr_t>(item);
  }

 private:
  ck_ring_t ring_{};
  std::array<ck_ring_buffer_t, kCapacity + 1> slots_{};
};

// A slot counts towards full once it is reserved, but can be popped only once it is published.
auto ring(const char* name, bool strict) {
  linsift::Test<Ring> test(name);
  test.model(linsift::models::queue(Ring::kCapacity));
  auto push = test.op("push", &Ring::push, linsift::gen::unique());
  if (!strict) push.may_fail();
  test.op("pop", &Ring::pop);
  return test;
}

struct ExchangeLock {
  void lock() { ck_spinlock_fas_lock(&word); }
  void unlock() { ck_spinlock_fas_unlock(&word); }
  ck_spinlock_fas_t word{};
};

struct TicketLock {
  void lock() { ck_spinlock_ticket_lock(&tickets); }
  void unlock() { ck_spinlock_ticket_unlock(&tickets); }
  ck_spinlock_ticket_t tickets{};
};

struct DecrementLock {
  void lock() { ck_spinlock_dec_lock(&word); }
  void unlock() { ck_spinlock_dec_unlock(&word); }
  ck_spinlock_dec_t word = CK_SPINLOCK_DEC_INITIALIZER;
};

template <class Lock>
class Counter {
 public:
  int add(int amount) {
    lock_.lock();
    const int before = std::exchange(count_, count_ + amount);
    lock_.unlock();
    return before;
  }

 private:
  Lock lock_;
  int count_ = 0;
};

template <class Lock>
auto locked_counter(const char* name) {
  linsift::Test<Counter<Lock>> test(name);
  test.model(linsift::models::counter());
  test.op("add", &Counter<Lock>::add, linsift::gen::range(1, 3));
  return test;
}

}  // namespace

int main(int argc, char** argv) {
  return linsift::run_main(argc, argv, ring("ck_ring", false), ring("ck_ring_strict", true),
                           locked_counter<ExchangeLock>("ck_fas_lock"),
                           locked_counter<TicketLock>("ck_ticket_lock"),
                           locked_counter<DecrementLock>("ck_dec_lock"));
}
