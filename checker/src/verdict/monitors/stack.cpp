// The stack monitor. An item can lie at the bottom if each of its operations has a time that no
// other item covers. Taking such an item away changes no verdict, and a legal history always has
// one (Lee and Mathur, arXiv 2410.04581). So the history is legal exactly if all can be taken away.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "monitors/collection.h"
#include "monitors/cover_watch.h"
#include "monitors/covers.h"
#include "monitors/time_set.h"

namespace linsift::checker::monitors {
namespace {

using Kind = Placement::Kind;

// The order at one time: items that are done with, innermost first; a peek of the item around
// them; items that come and go at once; and items that arrive, outermost first.
enum class Phase : std::uint8_t { kLeaving, kStaying, kPassing, kArriving };

std::int64_t turn_of(Phase phase, Index rank) {
  return static_cast<std::int64_t>(phase) << 32 | (phase == Phase::kLeaving ? ~rank : rank);
}

// Whether all of the item's operations can take effect at one time. It then fits in anywhere.
bool passes_through(const Item& item) { return item.held_before() <= item.held_after(); }

class StackPeeler {
 public:
  StackPeeler(const Collection& collection, std::vector<Placement>* placements)
      : collection_(collection),
        size_(static_cast<Index>(collection.items.size())),
        placements_(placements),
        found_(2 * size_ + collection.peeks.size(), kNone),
        missing_(size_),
        used_(TimeSet::only_ends(placements != nullptr ? collection.end : 0)) {}

  std::vector<Index> run() {
    start_watching();
    std::vector<CoverWatch::Report> reports;
    for (Index rank = 0;; ++rank) {
      if (ready_.empty()) {
        for (CoverWatch& watch : watches_) watch.collect(reports);
        for (const CoverWatch::Report& report : reports) note(report);
        reports.clear();
        if (ready_.empty()) return fault();
      }
      const Index item = ready_.back();
      ready_.pop_back();
      if (placements_ != nullptr) place(item, rank);
      for (CoverWatch& watch : watches_) watch.take_away(collection_.items[item]);
    }
  }

 private:
  // Acts are named by number: each item's push and pop, and after those the peeks.
  template <class Visit>
  void for_each_act(Index item, Visit visit) const {
    visit(2 * item, Kind::kPush, collection_.items[item].push);
    visit(2 * item + 1, Kind::kPop, collection_.items[item].pop);
    for (const Act& peek : collection_.peeks_of(item)) {
      visit(2 * size_ + static_cast<Index>(&peek - collection_.peeks.data()), Kind::kPeek, peek);
    }
  }

  void start_watching() {
    // Where a peek's own item covers, the peek needs a cover of one; elsewhere, of none.
    std::vector<CoverWatch::Watched> for_none;
    std::vector<CoverWatch::Watched> for_one;
    for_none.reserve(found_.size());
    for (Index index = 0; index < size_; ++index) {
      const Item& item = collection_.items[index];
      peek_owners_.insert(peek_owners_.end(), collection_.peeks_of(index).size(), index);
      if (passes_through(item)) {
        if (placements_ != nullptr) place_at_once(index);
        continue;
      }
      for_each_act(index, [&](Index name, Kind /*kind*/, const Act& act) {
        ++missing_[index];
        for_none.push_back({act.window, name});
        const Window own = {std::max(act.window.call, item.held_after() + 1),
                            std::min(act.window.ret, item.held_before() - 1)};
        if (own.call <= own.ret) for_one.push_back({own, name});
      });
    }
    watches_.emplace_back(collection_, 0, for_none);
    if (!for_one.empty()) watches_.emplace_back(collection_, 1, for_one);
  }

  void note(const CoverWatch::Report& report) {
    if (found_[report.name] != kNone) return;
    found_[report.name] = report.time;
    const Index item =
        report.name < 2 * size_ ? report.name / 2 : peek_owners_[report.name - 2 * size_];
    if (--missing_[item] == 0) ready_.push_back(item);
  }

  void place_at_once(Index item) {
    const Time time = collection_.items[item].held_before();
    for_each_act(item, [&](Index /*name*/, Kind kind, const Act& act) {
      placements_->push_back({time, turn_of(Phase::kPassing, item), kind, item, act.operation});
    });
  }

  // The item goes between two neighbouring operations of the items beneath it.
  void place(Index index, Index rank) {
    const Item& item = collection_.items[index];
    const Time earliest = used_.at_or_before(item.held_after());
    const Time latest = used_.at_or_after(item.held_before());
    Window stay = {latest, earliest};
    for_each_act(index, [&](Index name, Kind /*kind*/, const Act& /*act*/) {
      found_[name] = std::clamp(found_[name], earliest, latest);
      stay = {std::min(stay.call, found_[name]), std::max(stay.ret, found_[name])};
    });
    found_[2 * index] = stay.call;
    found_[2 * index + 1] = stay.ret;
    for_each_act(index, [&](Index name, Kind kind, const Act& act) {
      const Time time = found_[name];
      Phase phase = time <= item.held_after() ? Phase::kArriving : Phase::kStaying;
      if (time >= item.held_before()) phase = Phase::kLeaving;
      placements_->push_back({time, turn_of(phase, rank), kind, index, act.operation});
      used_.insert(time);
    });
  }

  // Some of the items left, such that each has an operation that others of them cover.
  std::vector<Index> fault() const {
    std::vector<Index> left;
    for (Index item = 0; item < size_; ++item) {
      if (missing_[item] != 0) left.push_back(item);
    }
    if (left.empty()) return {};
    // Most of them merely lie above the fault, so start from one that is held long.
    std::vector<Index> fault = {*std::ranges::max_element(left, {}, [&](Index item) {
      return collection_.items[item].held_before() - collection_.items[item].held_after();
    })};
    const Covers covers(collection_, std::move(left));
    std::vector<bool> named(size_);
    named[fault[0]] = true;
    for (std::size_t next = 0; next < fault.size(); ++next) {
      Window covered;
      for_each_act(fault[next], [&](Index name, Kind /*kind*/, const Act& act) {
        if (found_[name] == kNone) covered = act.window;
      });
      for (const Index item : covers.of(covered, fault[next])) {
        if (!named[item]) fault.push_back(item);
        named[item] = true;
      }
    }
    return fault;
  }

  const Collection& collection_;
  const Index size_;
  std::vector<Placement>* const placements_;
  std::vector<CoverWatch> watches_;
  std::vector<Index> peek_owners_;
  std::vector<Time> found_;     // For each act: a time that no other item covers, or kNone.
  std::vector<Index> missing_;  // For each item: how many of its acts have none yet.
  std::vector<Index> ready_;    // Items that can lie at the bottom of what is left.
  TimeSet used_;                // The times of the placements so far.
};

}  // namespace

std::vector<Index> find_stack_fault(const Collection& collection,
                                    std::vector<Placement>* placements) {
  return StackPeeler(collection, placements).run();
}

}  // namespace linsift::checker::monitors
