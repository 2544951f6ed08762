// Userspace RCU's queue and stack, and RCU itself. All but the updates of the pointer run in its
// prebuilt shared libraries. Its atomics are assembly and volatile accesses.
#define URCU_INLINE_SMALL_FUNCTIONS  // Or rcu_dereference reads its argument plainly, which races.
#include <linsift/linsift.h>
#include <urcu/lfstack.h>
#include <urcu/urcu-memb.h>
#include <urcu/wfcqueue.h>

#include <memory>
#include <optional>

namespace {

template <class Link>
struct Item {
  Link link;  // First, so that a link's address is its item's.
  int value = 0;
};

template <class Link>
std::optional<int> take(Link* link) {
  if (link == nullptr) return std::nullopt;
  return std::unique_ptr<Item<Link>>(reinterpret_cast<Item<Link>*>(link))->value;
}

class Queue {
 public:
  Queue() { cds_wfcq_init(&head_, &tail_); }

  void push(int value) {
    cds_wfcq_enqueue(cds_wfcq_head_cast(&head_), &tail_,
                     &(new Item<cds_wfcq_node>{{}, value})->link);
  }
  std::optional<int> pop() { return take(cds_wfcq_dequeue_blocking(&head_, &tail_)); }

 private:
  cds_wfcq_head head_{};
  cds_wfcq_tail tail_{};
};

class Stack {
 public:
  Stack() { cds_lfs_init(&stack_); }

  void push(int value) { cds_lfs_push({.s = &stack_}, &(new Item<cds_lfs_node>{{}, value})->link); }
  std::optional<int> pop() { return take(cds_lfs_pop_blocking(&stack_)); }

 private:
  cds_lfs_stack stack_{};
};

// Without `kWaits`, a writer frees the old value while readers may still have it.
template <bool kWaits>
class Register {
 public:
  int read() {
    thread_local const Reader registered;
    urcu_memb_read_lock();
    const int value = *rcu_dereference(current_);
    urcu_memb_read_unlock();
    return value;
  }
  void write(int value) {
    const int* old = rcu_xchg_pointer(&current_, new int(value));
    if (kWaits) urcu_memb_synchronize_rcu();
    delete old;
  }

 private:
  struct Reader {
    Reader() { urcu_memb_register_thread(); }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { urcu_memb_unregister_thread(); }
  };

  int* current_ = new int(0);
};

template <class Container>
auto container(const char* name, linsift::AnyModel model) {
  linsift::Test<Container> test(name);
  test.model(std::move(model));
  test.op("push", &Container::push, linsift::gen::unique());
  test.op("pop", &Container::pop);
  return test;
}

template <bool kWaits>
auto rcu(const char* name) {
  linsift::Test<Register<kWaits>> test(name);
  test.options().volatile_atomic = true;
  test.model(linsift::models::reg(0));
  test.op("read", &Register<kWaits>::read);
  test.op("write", &Register<kWaits>::write, linsift::gen::unique());
  return test;
}

}  // namespace

int main(int argc, char** argv) {
  return linsift::run_main(argc, argv, container<Queue>("urcu_queue", linsift::models::queue()),
                           container<Stack>("urcu_stack", linsift::models::stack()),
                           rcu<true>("urcu_register"), rcu<false>("urcu_register_no_wait"));
}
