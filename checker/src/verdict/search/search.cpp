// The depth-first search.
#include "search/search.h"

#include <algorithm>

namespace linsift::checker {
namespace {

constexpr std::size_t kMemoAllowance = std::size_t{64} << 20;
// A custom model's step can be slow, and reading the clock costs about as much as a fast one.
constexpr std::uint64_t kStepsBetweenChecks = 64;

std::uint64_t place_after(std::uint64_t place, std::uint32_t position) {
  return place + mix(position);
}

}  // namespace

void Search::begin(const Part& part, std::span<const History::Edge> links, bool prepare) {
  machine_.clear();
  const std::size_t count = part.size();
  calls_.resize(count);
  intervals_.resize(count);
  traits_.resize(count);
  blocked_.clear();
  for (std::uint32_t i = 0; i < count; ++i) {
    const Operation& operation = part[i];
    calls_[i] = part.bind(machine_, i);
    machine_.declare(calls_[i]);
    intervals_[i] = {operation.call, operation.pending ? Interval::kNever : operation.ret,
                     !operation.pending};
    if (operation.blocked) blocked_.push_back(i);
  }
  // A machine's preparation knows nothing of what the last state must not enable.
  prepared_ = prepare && blocked_.empty();
  const State first =
      prepared_ ? machine_.prepare(part.init, calls_, intervals_) : machine_.start(part.init);

  pending_.clear();
  has_observers_ = false;
  for (std::uint32_t i = 0; i < count; ++i) {
    const bool observes = machine_.observes(calls_[i]);
    has_observers_ |= observes;
    traits_[i] = observes ? kObserves : 0;
    if (!intervals_[i].required && !observes && !part[i].blocked) pending_.add(i);
  }
  frontier_.reset(intervals_, links);
  pending_.classify(part, calls_, machine_.sees_threads(), frontier_);
  for (std::uint32_t i = 0; i < count && !pending_.used().empty(); ++i) {
    if (!calls_[i].may_fail && machine_.overwrites(calls_[i])) traits_[i] |= kOverwrites;
  }

  memo_.clear();
  memo_kept_ = 0;
  frames_.clear();
  frames_.reserve(count + 1);
  moves_.clear();
  moves_.reserve(count);
  candidates_.clear();
  reasons_.clear();
  found_ = false;
  steps_ = rounds_ = steps_at_deepest_ = deepest_ = 0;
  enter({.state = first});
}

Search::Progress Search::run(Budget& budget, std::uint64_t stall_limit, std::uint64_t most_steps) {
  const std::uint64_t first_step = steps_;
  std::uint64_t counted = steps_;
  std::uint64_t next_check = steps_ + std::min(kStepsBetweenChecks, budget.max_steps);
  while (!found_ && !frames_.empty()) {
    if (steps_ >= next_check) {
      budget.steps += steps_ - std::exchange(counted, steps_);
      next_check = steps_ + kStepsBetweenChecks;
      if (memo_.bytes() > 2 * memo_kept_ + std::min(kMemoAllowance, budget.max_memory / 4)) {
        memo_.forget_far_from(frontier_.level());
        memo_kept_ = memo_.bytes();
      }
      if (!budget.allows(bytes())) return Progress::kOutOfBudget;
      if (steps_ - steps_at_deepest_ > stall_limit || steps_ - first_step > most_steps)
        return Progress::kStalled;
    }
    if (candidates_.size() > frames_.back().candidates) {
      try_candidate();
    } else if (pending_.exists(frames_.back().group, frontier_.horizon())) {
      try_pending();
    } else {
      leave();
    }
  }
  budget.steps += steps_ - counted;
  return found_ ? Progress::kLegal : Progress::kIllegal;
}

std::optional<std::uint32_t> Search::obstacle() const {
  if (deepest_ < frontier_.levels()) return frontier_.call_at(deepest_);
  return blocked_.empty() ? std::nullopt : std::optional(blocked_[0]);
}

std::size_t Search::bytes() const {
  return calls_.size() * (sizeof(Call) + sizeof(Interval) + 1) + frontier_.bytes() +
         (deepest_ + 1) * (sizeof(Frame) + sizeof(Move)) + budgeted_bytes(candidates_) +
         budgeted_bytes(reasons_) + memo_.bytes() + machine_.bytes();
}

// The move that leads to `frame` has been made.
void Search::enter(Frame frame) {
  if (has_observers_) take_observers(frame);
  if (frontier_.level() > deepest_) {
    deepest_ = frontier_.level();
    steps_at_deepest_ = steps_;
  }
  if (frontier_.finished()) {
    found_ = std::ranges::none_of(
        blocked_, [&](std::uint32_t each) { return machine_.enables(frame.state, calls_[each]); });
    if (found_) return;
  }
  if (is_redundant(frame)) return undo(frame);
  frame.candidates = static_cast<std::uint32_t>(candidates_.size());
  frame.reasons = static_cast<std::uint32_t>(reasons_.size());
  frames_.push_back(frame);
  list_candidates(frame);
}

void Search::take_observers(Frame& frame) {
  for (bool again = true; again;) {
    again = false;
    frontier_.for_each_ready([&](std::uint32_t position) {
      if ((traits_[position] & kObserves) == 0) return;
      if (step(frame.state, calls_[position], frame.place).empty()) return;
      moves_.push_back({position});
      again |= frontier_.take(position);
      frame.place = place_after(frame.place, position);
      frame.chain = 0;
    });
  }
}

// An anchor is redundant if it is known to be dead. A link is if, in this round, its state was
// reached by some of the same pending calls. That rests on no usage outside the chain, so it adds
// no reason.
bool Search::is_redundant(const Frame& frame) {
  Memo::Key key = {frontier_.level(), frontier_.key(), frame.state};
  if (frame.chain == 0) return memo_.rules_out(key, pending_.used(), reasons_);
  if (frame.state == anchor().state) return true;
  if (anchor().limit == 1) return false;

  key.scope = anchor().round;
  scratch_usage_.clear();
  if (memo_.rules_out(key, pending_.used(), scratch_usage_)) return true;
  scratch_usage_.push_back({frame.pending, pending_.used()[frame.pending]});
  for (const Frame& link : std::span(frames_).last(frame.chain - 1)) {
    scratch_usage_.push_back({link.pending, pending_.used()[link.pending]});
  }
  pending_.condense(scratch_usage_, 0);
  memo_.insert(key, scratch_usage_);
  return false;
}

// By return, except for those that the machine would put before the first to return.
void Search::list_candidates(const Frame& frame) {
  const std::size_t first = candidates_.size();
  const std::uint8_t unwanted = frame.chain == 0 ? kObserves : kObserves | kOverwrites;
  frontier_.for_each_ready([&](std::uint32_t position) {
    if ((traits_[position] & unwanted) != 0) return;
    std::size_t at = candidates_.size();
    candidates_.push_back(position);
    for (; at > first && frontier_.rank_of(candidates_[at - 1]) < frontier_.rank_of(position);
         --at) {
      std::swap(candidates_[at - 1], candidates_[at]);
    }
  });
  if (!prepared_ || candidates_.size() < first + 2) return;

  const std::uint32_t due = candidates_.back();
  scratch_order_.clear();
  const auto kept =
      std::remove_if(candidates_.begin() + first, candidates_.end(), [&](std::uint32_t position) {
        if (position == due) return false;
        const auto advice = machine_.precedence(frame.state, calls_[position], calls_[due]);
        if (advice) scratch_order_.emplace_back(*advice, position);
        return advice.has_value();
      });
  std::ranges::sort(scratch_order_, std::greater());
  std::ranges::transform(scratch_order_, kept, [](const auto& each) { return each.second; });
}

void Search::try_candidate() {
  Frame& frame = frames_.back();
  const std::uint32_t position = candidates_.back();
  const std::uint64_t place = place_after(frame.place, position);
  const std::span<const Outcome> outcomes = step(frame.state, calls_[position], place);
  const std::size_t chosen = frame.outcome++;
  if (frame.outcome >= outcomes.size()) {
    frame.outcome = 0;
    candidates_.pop_back();
  }
  if (chosen >= outcomes.size()) return;

  const Frame next = {outcomes[chosen].next, place, static_cast<std::uint32_t>(moves_.size())};
  record(position, outcomes, chosen);
  if (frame.chain > 0 && could_have_come_first(calls_[position], place, next.state)) {
    return moves_.pop_back();
  }
  frontier_.take(position);
  enter(next);
}

// Whether `call` reaches `result` also from before the chain's last pending call, with that pending
// call after it or without it.
bool Search::could_have_come_first(const Call& call, std::uint64_t place, State result) {
  const State before = frames_[frames_.size() - 2].state;
  const Call& pending = calls_[pending_.first_of(frames_.back().pending)];
  const std::span<const Outcome> first = step(before, call, place);
  scratch_outcomes_.assign(first.begin(), first.end());
  return std::ranges::any_of(scratch_outcomes_, [&](const Outcome& each) {
    return each.next == result ||
           std::ranges::count(step(each.next, pending, place), result, &Outcome::next) > 0;
  });
}

void Search::try_pending() {
  Frame& frame = frames_.back();
  const std::uint32_t group = frame.group;
  const std::optional<std::uint32_t> position = pending_.next_of(group);
  const bool called = position && intervals_[*position].call <= frontier_.horizon();
  const std::uint32_t sample = pending_.first_of(group);
  const bool useless = frame.chain > 0 && (traits_[sample] & kOverwrites) != 0;
  const std::span<const Outcome> outcomes = useless || frontier_.is_waiting(sample)
                                                ? std::span<const Outcome>()
                                                : step(frame.state, calls_[sample], frame.place);
  const std::size_t chosen = frame.outcome++;
  if (frame.outcome >= outcomes.size()) {
    frame.outcome = 0;
    ++frame.group;
  }
  if (chosen >= outcomes.size() || outcomes[chosen].next == frame.state) return;
  if (!called) return reasons_.push_back({group, pending_.used()[group]});
  if (frame.chain == anchor().limit) {
    anchor().cut_short = true;
    frame.group = kNoGroup;
    return;
  }

  const Frame next = {.state = outcomes[chosen].next,
                      .place = frame.place,
                      .moves = static_cast<std::uint32_t>(moves_.size()),
                      .chain = frame.chain + 1,
                      .pending = group};
  record(*position, outcomes, chosen);
  pending_.use(group);
  enter(next);
}

void Search::leave() {
  Frame& frame = frames_.back();
  if (reasons_.size() > frame.reasons) pending_.condense(reasons_, frame.reasons);
  if (frame.cut_short) {
    frame.limit += (frame.limit + 1) / 2;
    frame.round = ++rounds_ & INT64_MAX;
    frame.cut_short = false;
    frame.group = 0;
    return;
  }
  if (frame.chain == 0) {
    memo_.insert({frontier_.level(), frontier_.key(), frame.state},
                 std::span(reasons_).subspan(frame.reasons));
  }
  undo(frame);
  frames_.pop_back();
}

void Search::undo(const Frame& frame) {
  const std::size_t pending = frame.pending == kNoGroup ? 0 : 1;
  for (; moves_.size() > frame.moves + pending; moves_.pop_back()) {
    frontier_.give_back(moves_.back().position);
  }
  if (pending == 0) return;
  pending_.restore(frame.pending);
  moves_.pop_back();
}

void Search::record(std::uint32_t position, std::span<const Outcome> outcomes, std::size_t chosen) {
  const Word answer = outcomes[chosen].answer;
  const auto alike = std::ranges::count(outcomes.first(chosen), answer, &Outcome::answer);
  moves_.push_back({position, static_cast<std::uint32_t>(alike), answer});
}

}  // namespace linsift::checker
