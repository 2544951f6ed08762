// The tests find a line by the word in its comment.
#include "specimens.h"

#include <array>
#include <atomic>
#include <memory>
#include <vector>

namespace {

struct ListNode {
  int value = 0;
  ListNode* next = nullptr;
};

template <class T>
struct Tagged {
  std::uint64_t bits;
};

struct Slot {
  int item;
  std::atomic<unsigned> seq;
};

struct alignas(8) Cursor {
  std::int32_t index, version;
};

struct Base {
  std::atomic<bool> closed_;
};

struct Container : Base {
  std::atomic<ListNode*> head_;
  std::atomic<Tagged<Cursor>> tagged_;
  std::atomic<Cursor> cursor_;
  std::array<Slot, 4> slots_;
  std::atomic<int> grid_[2][3];
  std::vector<Slot> grown_ = std::vector<Slot>(3);
  std::unique_ptr<Slot> extra_ = std::make_unique<Slot>();
  int constant_ = 5;
};

Container* container;
Slot global_slots[2];
thread_local std::atomic<int> mine;

const void* type_marker(Container* object) { return object; }
const void* make() { return container = new Container(); }

void push() {
  auto* node = new ListNode;
  node->value = container->constant_;
  node->next = container->head_.load(std::memory_order_acquire);  // push-load
  container->head_.store(node, std::memory_order_release);        // push-store
}

void pop() {
  ListNode* node = container->head_.load();
  container->head_.store(node->next);
  delete node;
}

void touch_everything() {
  std::atomic<int> local;
  auto* cursor = new std::uint64_t;
  container->closed_.store(true);
  container->tagged_.store({reinterpret_cast<std::uint64_t>(cursor) | std::uint64_t{3} << 48});
  container->tagged_.store({std::uint64_t{4} << 48});
  container->cursor_.store({-1, 2});
  container->slots_[2].seq.store(7);
  container->grid_[1][2].store(-3);
  container->grown_[1].seq.store(8);
  container->extra_->seq.store(9);
  global_slots[1].seq.store(10);
  mine.store(11);
  local.store(12);
  asm volatile("" : : "r"(&local), "r"(&mine) : "memory");  // Or clang drops the stores.
}

void spin() {
  for (int i = 0; i < 50; ++i) {
    container->closed_.load();
    container->head_.load();
  }
}

void read_after_free() {
  ListNode* node = container->head_.load();
  pop();
  container->slots_[0].seq.store(node->value);
}

void never_run() {
  std::atomic_thread_fence(std::memory_order_acq_rel);  // never-run
}

}  // namespace

const Specimens SPECIMENS = {make,
                             reinterpret_cast<std::uintptr_t>(&type_marker),
                             push,
                             pop,
                             touch_everything,
                             spin,
                             read_after_free,
                             never_run};
