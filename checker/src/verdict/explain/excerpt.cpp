// Delta debugging over the cuts that keep a legal history legal.
#include "explain/excerpt.h"

#include <algorithm>
#include <vector>

#include "decide/cuts.h"

namespace linsift::checker {
namespace {

constexpr std::size_t kSmall = 12;
// A bound on the operations looked at, for a long slice of which little can go.
constexpr std::size_t kMostWork = 8'000'000;

class Trimmer {
 public:
  Trimmer(const Fault& fault, Probe& probe)
      : slice_(fault.slice), time_(fault.time), probe_(probe) {
    // A value is cut with its later operations, or those still open would stay on as pending.
    if (time_) keep_units_of([&](std::uint32_t i) { return slice_[i].call <= *time_; });
  }

  template <class Wanted>
  bool keep_units_of(Wanted wanted) {
    if (probe_.spent()) return false;
    const Cuts cuts(slice_);
    std::vector<bool> units(cuts.units());
    for (std::uint32_t i = 0; i < slice_.size(); ++i) {
      if (wanted(i)) cuts.mark(i, units);
    }
    return adopt(cuts.keeping(units));
  }

  void keep_only(std::span<const std::uint32_t> suspects) {
    keep_units_of([&](std::uint32_t i) {
      return std::ranges::binary_search(suspects, slice_.sources()[i]) ||
             (!slice_[i].pending && slice_[i].ret == time_);
    });
  }

  void drop_the_past() {
    if (!time_ || probe_.spent()) return;
    const std::vector<std::int64_t> times = slice_.returns();
    const std::size_t end = std::ranges::upper_bound(times, *time_) - times.begin();
    const Cuts cuts(slice_);
    // A few returns more than the least keep in sight what the fault contradicts.
    for (std::size_t reach = 2; reach < end && !probe_.spent(); reach += (reach + 1) / 2) {
      if (adopt(cuts.since(times[end - reach]))) return;
    }
  }

  // Tries to do without runs of units, of ever shorter length. Returns whether any went.
  bool drop_units() {
    if (probe_.spent()) return false;
    const std::size_t before = slice_.size();
    std::optional<Cuts> cuts(std::in_place, slice_);
    for (std::size_t run = cuts->units(); run > 0; run = run == 1 ? 0 : (run + 1) / 2) {
      for (std::size_t first = 0; first < cuts->units();) {
        if (work_ > kMostWork || probe_.spent()) return false;
        std::vector<bool> units(cuts->units(), true);
        std::fill_n(units.begin() + first, std::min(run, units.size() - first), false);
        if (adopt(cuts->keeping(units))) {
          cuts.emplace(slice_);
        } else {
          first += run;
        }
      }
    }
    return slice_.size() < before;
  }

  Slice result() const { return time_ ? slice_.until(*time_) : slice_; }

 private:
  bool adopt(Slice smaller) {
    work_ += slice_.size();
    if (smaller.size() == slice_.size()) return false;
    if (!(time_ ? probe_.rejects(smaller.until(*time_)) : probe_.rejects(smaller))) return false;
    slice_ = std::move(smaller);
    return true;
  }

  Slice slice_;
  std::optional<std::int64_t> time_;
  Probe& probe_;
  std::size_t work_ = 0;
};

}  // namespace

Slice excerpt_of(const Fault& fault, std::span<const std::uint32_t> suspects, Probe& probe) {
  if (fault.deadlock || probe.spent()) return fault.slice;
  Trimmer trimmer(fault, probe);
  trimmer.keep_only(suspects);
  if (trimmer.result().size() > kSmall) trimmer.drop_the_past();
  while (trimmer.drop_units()) {
  }
  Slice excerpt = trimmer.result();
  // With fewer operations open, it may be illegal sooner.
  if (fault.time && excerpt.size() <= 4 * kSmall) {
    const std::optional<std::int64_t> sooner = first_illegal(excerpt, *fault.time, probe);
    if (sooner) return excerpt.until(*sooner);
  }
  return excerpt;
}

}  // namespace linsift::checker
