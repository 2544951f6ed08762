// A Harris-Michael map that publishes a hazard pointer with release. No stale read is on that line,
// and a contract with may_fail accepts the first failure.
//
// expect explore list --memory weak => fails
// expect races list --memory weak --repair => fails matching "line":57,[^}]*"to":"seq_cst"[^]]*.,"repair_result":"confirmed"
// label slow
#include <linsift/linsift.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace {

template <class V>
class List {
  struct Node {
    int key;
    std::unique_ptr<V> value;
    std::atomic<uintptr_t> next{0};
  };
  struct Slot {
    std::atomic<Node*> hp[2]{};
    std::vector<Node*> retired;
  };
  static constexpr int kPrev = 0, kCur = 1, kThreads = 4;
  static Node* ptr(uintptr_t p) { return reinterpret_cast<Node*>(p & ~uintptr_t{1}); }
  std::atomic<uintptr_t> head_{0};
  Slot slots_[kThreads];
  struct Pos {
    std::atomic<uintptr_t>* prev;
    Node* cur;
    uintptr_t next;
  };

  bool hazardous(Node* n) {
    for (Slot& s : slots_)
      for (int i = 0; i < 2; i++)
        if (s.hp[1 - i].load() == n) return true;
    return false;
  }
  void retire(Slot& me, Node* n) {
    me.retired.push_back(n);
    std::erase_if(me.retired, [&](Node* r) {
      if (hazardous(r)) return false;
      delete r;
      return true;
    });
  }
  bool find(Slot& me, int key, Pos& p) {
  again:
    p.prev = &head_;
    p.cur = ptr(p.prev->load(std::memory_order_acquire));
    while (p.cur) {
      me.hp[kCur].store(p.cur, std::memory_order_release);  // Must be seq_cst.
      if (p.prev->load() != uintptr_t(p.cur)) goto again;
      p.next = p.cur->next.load(std::memory_order_acquire);
      if (p.next & 1) {
        uintptr_t want = uintptr_t(p.cur);
        if (!p.prev->compare_exchange_strong(want, p.next & ~uintptr_t{1})) goto again;
        retire(me, p.cur);
      } else {
        if (p.cur->key >= key) return p.cur->key == key;
        p.prev = &p.cur->next;
        me.hp[kPrev].store(p.cur, std::memory_order_release);
      }
      p.cur = ptr(p.next);
    }
    return false;
  }
  struct Guard {
    Slot& s;
    ~Guard() {
      for (auto& h : s.hp) h.store(nullptr, std::memory_order_release);
    }
  };

 public:
  ~List() {
    for (Node* n = ptr(head_.load()); n;) {
      Node* x = ptr(n->next.load());
      delete n;
      n = x;
    }
    for (Slot& s : slots_)
      for (Node* n : s.retired) delete n;
  }
  bool insert(int tid, int key, std::unique_ptr<V> value) {
    Guard g{slots_[tid]};
    auto n = std::unique_ptr<Node>(new Node{key, std::move(value)});
    for (Pos p; !find(g.s, key, p);) {
      uintptr_t want = uintptr_t(p.cur);
      n->next.store(want, std::memory_order_relaxed);
      if (p.prev->compare_exchange_weak(want, uintptr_t(n.get()))) {
        static_cast<void>(n.release());  // The list has it now.
        return true;
      }
    }
    return false;
  }
  bool erase(int tid, int key) {
    Guard g{slots_[tid]};
    for (Pos p; find(g.s, key, p);) {
      if (!p.cur->next.compare_exchange_weak(p.next, p.next | 1)) continue;
      uintptr_t want = uintptr_t(p.cur);
      if (p.prev->compare_exchange_strong(want, p.next)) {
        g.s.hp[kCur].store(nullptr, std::memory_order_release);
        retire(g.s, p.cur);
      } else
        find(g.s, key, p);
      return true;
    }
    return false;
  }
  std::optional<V> get(int tid, int key) {
    Guard g{slots_[tid]};
    Pos p;
    if (!find(g.s, key, p)) return std::nullopt;
    return *p.cur->value;
  }
};

}  // namespace

int main(int argc, char** argv) {
  namespace gen = linsift::gen;
  using L = List<int>;
  linsift::Test<L> t("list");
  t.model(linsift::models::map());
  t.op(
      "insert",
      [](L& l, int k, int v) {
        return l.insert(linsift::thread_index(), k, std::make_unique<int>(v));
      },
      gen::range(0, 3), gen::unique());
  t.op(
      "erase", [](L& l, int k) { return l.erase(linsift::thread_index(), k); }, gen::range(0, 3));
  t.op(
      "get", [](L& l, int k) { return l.get(linsift::thread_index(), k); }, gen::range(0, 3));
  return linsift::run_main(argc, argv, t);
}
