// Groups operations by key, and merges the keys' witnesses.
#include "decide/split.h"

#include <algorithm>
#include <numeric>

namespace linsift::checker {
namespace {

constexpr std::uint32_t kNone = UINT32_MAX;

}  // namespace

const Specification& cell_of(const Specification& specification) {
  const Specification* cell = &specification;
  while (cell->per_key() != nullptr) cell = cell->per_key();
  return *cell;
}

bool splits_by_key(const Part& whole) {
  if (whole.specification.per_key() == nullptr) return false;
  const std::size_t keyed = cell_of(whole.specification).signatures().size();
  return std::ranges::all_of(whole.members,
                             [&](std::uint32_t i) { return whole.codes[i] < keyed; });
}

void Split::divide(const Part& whole) {
  const Specification* innermost = &whole.specification;
  for (keys_ = 1; innermost->per_key()->per_key() != nullptr; ++keys_) {
    innermost = innermost->per_key();
  }
  index_.clear();
  firsts_.clear();
  inits_.clear();
  begins_.clear();
  numbers_.resize(whole.size());
  for (std::uint32_t i = 0; i < whole.size(); ++i) {
    const std::span<const Value> key = whole.args(i).first(keys_);
    std::uint64_t hash = 0;
    for (const Value& each : key) hash = mix(hash + each.hash());
    const auto known = index_.find(hash, [&](std::uint32_t number) {
      return std::ranges::equal(key, whole.args(firsts_[number]).first(keys_));
    });
    numbers_[i] = known.value_or(static_cast<std::uint32_t>(size()));
    if (!known) {
      index_.insert(hash, size());
      firsts_.push_back(i);
      inits_.push_back(innermost->init_of(key.back()));
      begins_.push_back(0);
    }
    ++begins_[numbers_[i]];
  }
  begins_.push_back(0);
  std::partial_sum(begins_.begin(), begins_.end(), begins_.begin());
  members_.resize(whole.size());
  witnesses_.assign(whole.size(), kNone);
  for (auto i = static_cast<std::uint32_t>(whole.size()); i-- > 0;) {
    members_[--begins_[numbers_[i]]] = i;
  }
}

Part Split::part(const Part& whole, std::size_t number) const {
  return {cell_of(whole.specification),
          inits_[number],
          whole.history,
          whole.codes,
          std::span(members_).subspan(begins_[number], begins_[number + 1] - begins_[number]),
          keys_};
}

void Split::set_witness(std::size_t number, std::span<const std::uint32_t> witness) {
  std::ranges::copy(witness, witnesses_.begin() + begins_[number]);
}

bool Split::merge(const History& history, std::span<const History::Edge> ties,
                  std::vector<std::uint32_t>& witness) {
  // An operation can take effect at the latest call so far in its own witness.
  turns_.clear();
  before_on_key_.resize(numbers_.size());
  for (std::size_t number = 0; number < size(); ++number) {
    std::int64_t time = INT64_MIN;
    std::uint32_t previous = kNone;
    for (std::uint32_t at = begins_[number]; at < begins_[number + 1] && witnesses_[at] != kNone;
         ++at) {
      time = std::max(time, history.operations[witnesses_[at]].call);
      turns_.push_back({time, at});
      before_on_key_[witnesses_[at]] = std::exchange(previous, witnesses_[at]);
    }
  }
  std::ranges::sort(turns_);

  before_on_thread_.assign(numbers_.size(), kNone);
  for (const History::Edge& tie : ties) before_on_thread_[tie.after] = tie.before;
  marks_.assign(numbers_.size(), Mark::kNew);
  witness.clear();
  const auto is_due = [&](std::uint32_t i) { return i != kNone && marks_[i] != Mark::kPlaced; };
  for (const Turn& turn : turns_) {
    if (marks_[witnesses_[turn.at]] == Mark::kPlaced) continue;
    for (waiting_.assign(1, witnesses_[turn.at]); !waiting_.empty();) {
      const std::uint32_t operation = waiting_.back();
      marks_[operation] = Mark::kWaiting;
      const std::uint32_t first = is_due(before_on_key_[operation]) ? before_on_key_[operation]
                                                                    : before_on_thread_[operation];
      if (!is_due(first)) {
        marks_[operation] = Mark::kPlaced;
        witness.push_back(operation);
        waiting_.pop_back();
      } else if (marks_[first] == Mark::kWaiting) {
        return false;
      } else {
        waiting_.push_back(first);
      }
    }
  }
  return true;
}

}  // namespace linsift::checker
