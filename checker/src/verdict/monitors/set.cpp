// The set monitor. Keys are independent, and each is one bit that successful inserts and erases
// flip. A sweep flips it only when some return can wait no longer, and then by the running
// operation that must return soonest. No other choice leaves more open.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "monitors/containers.h"
#include "monitors/sorted_order.h"
#include "monitors/value_ids.h"

namespace linsift::checker::monitors {
namespace {

struct Access {
  Window window;  // A pending one's `ret` is the timeline's end, and never comes.
  Index operation = 0;
  Index key = 0;
  bool finds_present = false;
  bool flips = false;
  bool done = false;
};

class KeySweep {
 public:
  KeySweep(std::vector<Access>& accesses, Time end, bool wants_witness)
      : accesses_(accesses), end_(end), wants_witness_(wants_witness) {}

  // Whether the accesses from `first` up to `last`, all on one key and sorted by call, are legal.
  bool run(Index first, Index last, bool present) {
    present_ = present;
    returns_.clear();
    for (Heap& heap : flippers_) heap.clear();
    for (Index next = first; next < last; ++next) {
      if (!return_before(accesses_[next].window.call)) return false;
      call(next);
    }
    return return_before(end_);
  }

  std::vector<Index> witness() {
    sort_by_key(effects_, [](const Effect& effect) { return effect.time; });
    std::vector<Index> order;
    order.reserve(effects_.size());
    for (const Effect& effect : effects_) order.push_back(effect.operation);
    return order;
  }

 private:
  struct Effect {
    Time time;
    Index operation;
  };
  using Heap = std::vector<std::pair<Time, Index>>;  // Accesses, the first to return on top.

  void push(Heap& heap, Index access) const {
    heap.emplace_back(accesses_[access].window.ret, access);
    std::ranges::push_heap(heap, std::greater());
  }
  static Index pop(Heap& heap) {
    std::ranges::pop_heap(heap, std::greater());
    const Index access = heap.back().second;
    heap.pop_back();
    return access;
  }

  void call(Index index) {
    const Access& access = accesses_[index];
    if (access.flips) {
      push(flippers_[access.finds_present ? 1 : 0], index);
    } else if (access.finds_present == present_) {
      take_effect(index, access.window.call);
      return;
    } else {
      lookers_.push_back(index);
    }
    push(returns_, index);
  }

  bool return_before(Time time) {
    while (!returns_.empty() && returns_.front().first < time) {
      const Access& access = accesses_[pop(returns_)];
      while (!access.done) {
        if (!flip(access.window.ret)) return false;
      }
    }
    return true;
  }

  bool flip(Time now) {
    Heap& able = flippers_[present_ ? 1 : 0];
    if (able.empty()) return false;
    take_effect(pop(able), now);
    present_ = !present_;
    for (const Index looker : lookers_) take_effect(looker, now);
    lookers_.clear();
    return true;
  }

  void take_effect(Index access, Time now) {
    accesses_[access].done = true;
    if (wants_witness_) effects_.push_back({now, accesses_[access].operation});
  }

  std::vector<Access>& accesses_;
  const Time end_;
  const bool wants_witness_;
  bool present_ = false;
  Heap returns_;
  std::array<Heap, 2> flippers_;  // Running inserts, and running erases.
  std::vector<Index> lookers_;    // Running, and waiting for the next flip.
  std::vector<Effect> effects_;
};

}  // namespace

MonitorAnswer monitor_set(const Subject& subject, const Timeline& timeline) {
  ValueIds keys(subject.size());
  if (const Value& initial = subject.query().initial; !initial.is_null()) {
    if (initial.kind() != Value::Kind::kList) return not_applicable();
    for (const Value& key : initial.as_list()) keys.intern(key);
  }
  const Index present_at_first = keys.size();

  std::vector<Access> accesses;
  accesses.reserve(subject.size());
  for (Index at = 0; at < subject.size(); ++at) {
    const Operation& operation = subject[at];
    if (subject.is_idle(operation)) continue;
    if (!operation.pending) {
      if (operation.unchecked) return not_applicable();
      if (operation.result.kind() != Value::Kind::kBool) return reject({at});
    }
    // A pending insert or erase that failed is as good as one that never ran.
    const bool succeeds = operation.pending || operation.result.as_bool();
    const Method method = subject.method(operation);
    const Window window = timeline.windows[at];
    accesses.push_back({.window = {window.call, operation.pending ? timeline.end : window.ret},
                        .operation = at,
                        .key = keys.intern(operation.args[0]),
                        .finds_present = succeeds != (method == Method::kInsert),
                        .flips = succeeds && method != Method::kContains});
  }
  sort_by_key(accesses, [](const Access& access) { return access.window.call; });
  sort_by_key(accesses, [](const Access& access) { return access.key; });

  KeySweep sweep(accesses, timeline.end, subject.query().wants_witness);
  for (Index first = 0, last = 0; first < accesses.size(); first = last) {
    const Index key = accesses[first].key;
    while (last < accesses.size() && accesses[last].key == key) ++last;
    if (sweep.run(first, last, key < present_at_first)) continue;
    std::vector<Index> culprits;
    for (Index i = first; i < last; ++i) culprits.push_back(accesses[i].operation);
    return reject(std::move(culprits));
  }
  return accept(sweep.witness());
}

}  // namespace linsift::checker::monitors
