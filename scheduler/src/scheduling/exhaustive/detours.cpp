// Keeps each thread's history, and compares it with shorter ones.
#include "exhaustive/detours.h"

#include <algorithm>
#include <utility>

namespace linsift::scheduler {
namespace {

// Past any of these a detour can go unnoticed, which costs only time.
constexpr int kMostArrivalsInAStep = 64;
constexpr std::size_t kLongestTurn = 32;  // In arrivals.
constexpr StepIndex kMostSteps = 20'000;
constexpr std::size_t kMostKin = 1024;
constexpr std::size_t kMostStackWords = 8192;
constexpr std::size_t kMostWordsOfAnExecution = std::size_t{1} << 22;
constexpr std::size_t kMostBytes = std::size_t{256} << 20;
constexpr std::size_t kBytesOfAnEntry = 128;

// A word that the shorter history has not written is one that the code writes before it reads.
bool same_stack(std::span<const std::uint32_t> shorter, std::span<const std::uint32_t> longer) {
  return std::ranges::equal(shorter, longer, [](std::uint32_t old, std::uint32_t word) {
    return old == word || old == kUnwrittenWord;
  });
}

}  // namespace

bool Detour::would_repeat() const {
  return !left && std::ranges::all_of(reads, [](const Read& read) {
    return read.size == 0 || digest_of(read.address, read.size) == read.value;
  });
}

bool Detours::Tracked::is_on_stack(std::uintptr_t address) const {
  return address < stack_end && stack_end - address <= kMostStackWords * sizeof(std::uint32_t);
}

void Detours::clear() {
  kin_.clear();
  known_.clear();
  bytes_ = 0;
}

void Detours::begin_execution() {
  if (bytes_ > kMostBytes) clear();
  started_ = 0;
  accesses_.clear();
  stacks_.clear();
  threads_.reserve(kMaxThreads);  // So that they never move.
}

Detours::Tracked& Detours::tracked(int thread) {
  for (; started_ <= static_cast<std::size_t>(thread); ++started_) {
    if (started_ == threads_.size()) threads_.emplace_back();
    threads_[started_].history.reset(static_cast<int>(started_));
    threads_[started_].lost = false;
  }
  return threads_[thread];
}

void Detours::begin_step(int thread, bool fresh) {
  now_ = &tracked(thread);
  now_->lost |= recorder_.index() > kMostSteps;
  note_.reset();
  thread_ = thread;
  fresh_ = fresh;
  arrivals_ = 0;
  found_.reset();
  began_.reset();
}

std::optional<Detour> Detours::end_step() {
  Tracked& thread = threads_[thread_];
  if (!thread.lost) thread.history.contents();
  if (!found_ || !began_) return std::move(found_);
  found_->left = thread.history.closings() != closings_;
  if (found_->left) return std::move(found_);
  for (const HistoryEvent& event : thread.history.events().subspan(*began_)) {
    found_->left |= event.effect || event.spurious;
    if (!event.hidden) found_->reads.push_back({event.address, event.size, event.value});
  }
  return std::move(found_);
}

void Detours::on_untold_step(int thread) {
  if (!now_->lost) now_->history.contents();
  now_ = &tracked(thread);
  now_->lost = true;
}

// What a lost thread touches is not logged, so no turn so far is known to be unseen.
void Detours::forget_visits() {
  for (Tracked& thread : std::span(threads_).first(started_))
    thread.undoable = thread.visits.size();
}

void Detours::on_access(const Access& access) {
  const std::optional<AtomicNote> note = std::exchange(note_, std::nullopt);
  const bool is_memory = touches_memory(access.kind);
  if ((is_memory && is_engine_state(access.address)) || (is_atomic(access.kind) && access.waits))
    return;
  const bool hidden = recorder_.hides(access);
  if (!now_->lost) {
    now_->history.add(access, hidden, note ? &*note : nullptr,
                      static_cast<std::uint32_t>(accesses_.size()));
  }
  // A wait for a lock is as if the thread had not run.
  if (!is_memory || hidden || (access.kind == AccessKind::kFailedLock && access.waits)) return;
  if (now_->lost) return forget_visits();
  accesses_.push_back({now_, {access.address, access.address + access.size}});
}

void Detours::on_write(std::uintptr_t address, std::size_t size) {
  if (now_->lost) return;
  now_->history.will_write(address, size);
  if (!now_->is_on_stack(address)) now_->undoable = now_->visits.size();
}

void Detours::on_return(std::uintptr_t begin, std::uintptr_t end) {
  now_->history.give_up(begin, end);
}

void Detours::on_exchange(std::uint64_t digest) {
  if (!now_->lost) now_->history.add_exchange(digest);
}

void Detours::on_arrival(const Arrival& arrival) {
  Tracked& thread = *now_;
  ThreadHistory& history = thread.history;
  thread.lost |= ++arrivals_ > kMostArrivalsInAStep;
  if (thread.lost || arrival.stack.size() > kMostStackWords) return;
  if (std::exchange(thread.closings, history.closings()) != history.closings()) {
    thread.visits.clear();
    thread.undoable = 0;
  }
  thread.stack_end = reinterpret_cast<std::uintptr_t>(arrival.stack.data() + arrival.stack.size());
  const std::uint64_t place = mix_in(arrival.operands, arrival.next.address + arrival.stack.size());
  const std::uint64_t next = mix_in(place, history.contents());
  const Visit visit{place, mix_in(history.effects(), next), history.events().size(),
                    stacks_.size()};
  if (fresh_ && !found_) look_back(visit, arrival);
  if (fresh_ && !found_) look_at_kin(mix_in(history.whole(), next), visit, arrival);
  if (arrival.stack.empty()) return history.close();
  // No other thread can run in the midst of a loop that runs alone, so that is no short cut.
  if (arrival.is_alone || stacks_.size() > kMostWordsOfAnExecution) return;
  thread.visits.push_back(visit);
  stacks_.insert(stacks_.end(), arrival.stack.begin(), arrival.stack.end());
}

// Padding that was copied from the harness differs between executions, but not within one.
void Detours::look_back(const Visit& visit, const Arrival& arrival) {
  const std::span<const HistoryEvent> events = now_->history.events();
  // The reads of an undone turn are needed to see each data race.
  const bool may_undo = arrival.switches && !arrival.is_alone && !checks_.races;
  const std::size_t count = now_->visits.size();
  for (std::size_t index = count - std::min(count, kLongestTurn); index < count && !found_;
       ++index) {
    const Visit& earlier = now_->visits[index];
    if (earlier.place != visit.place ||
        !same_stack(std::span(stacks_).subspan(earlier.stack, arrival.stack.size()),
                    arrival.stack)) {
      continue;
    }
    if (earlier.kin == visit.kin) {
      take_short_cut(events.first(earlier.events), arrival);
    } else if (may_undo && index >= now_->undoable) {
      found_ = as_undone(events.subspan(earlier.events));
    }
  }
}

void Detours::look_at_kin(std::uint64_t history, const Visit& visit, const Arrival& arrival) {
  std::vector<State>& kin = kin_[visit.kin];
  const auto [entry, is_new] = known_.try_emplace(history);
  Known& known = entry->second;
  bytes_ += is_new ? kBytesOfAnEntry : 0;
  for (; known.looked_at < kin.size(); ++known.looked_at) {
    if (first_skipped(kin[known.looked_at].events, arrival))
      known.shorter.push_back(known.looked_at);
  }
  for (const std::uint32_t index : known.shorter) {
    if (same_stack(kin[index].stack, arrival.stack))
      return take_short_cut(kin[index].events, arrival);
  }
  if (is_new && !arrival.is_alone && kin.size() < kMostKin && bytes_ <= kMostBytes) {
    const std::span<const HistoryEvent> events = now_->history.events();
    known.own = known.looked_at++;
    kin.push_back({{events.begin(), events.end()}, {}});
    bytes_ += kBytesOfAnEntry + events.size_bytes() + arrival.stack.size_bytes();
  }
  // Other threads write to a stack too, so the latest is the likeliest to be seen again.
  if (known.own) kin[*known.own].stack.assign(arrival.stack.begin(), arrival.stack.end());
}

void Detours::take_short_cut(std::span<const HistoryEvent> shorter, const Arrival& arrival) {
  began_ = first_skipped(shorter, arrival);
  if (began_) found_.emplace();
  closings_ = now_->history.closings();
}

// Where orders count, the shorter history must not be the more strongly ordered one.
bool Detours::stands_for(const HistoryEvent& event, const HistoryEvent& shorter) const {
  if (event.address != shorter.address || event.value != shorter.value ||
      event.size != shorter.size || event.effect != shorter.effect) {
    return false;
  }
  if (shorter.kind != AccessKind::kLoad || !is_atomic(event.kind)) {
    return event.kind == shorter.kind && event.order == shorter.order &&
           event.spurious == shorter.spurious;
  }
  if (!checks_.weak_memory && !checks_.races) return true;
  return shorter.order == MemoryOrder::kSeqCst ? event.order == MemoryOrder::kSeqCst
                                               : acquires(event.order) || !acquires(shorter.order);
}

std::optional<std::size_t> Detours::first_skipped(std::span<const HistoryEvent> shorter,
                                                  const Arrival& arrival) const {
  const std::span<const HistoryEvent> events = now_->history.events();
  if (shorter.size() >= events.size()) return std::nullopt;
  // A read could be a party to a data race, unless the shorter history has one like it.
  const auto could_race = [&](const HistoryEvent& read, std::size_t position) {
    const auto is_like = [&](const HistoryEvent& other) {
      return other.address == read.address &&
             (other.kind == AccessKind::kRead || read.kind != AccessKind::kRead);
    };
    const auto kept = shorter.begin() + static_cast<std::ptrdiff_t>(position);
    const auto since_effect = std::find_if(std::reverse_iterator(kept), shorter.rend(),
                                           [](const HistoryEvent& other) { return other.effect; });
    return read.size > 0 && std::none_of(since_effect.base(), shorter.end(), is_like) &&
           !(read.kind != AccessKind::kRead && read.address == arrival.next.address);
  };
  std::optional<std::size_t> first;
  std::size_t matched = 0;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (matched < shorter.size() && stands_for(events[i], shorter[matched])) {
      ++matched;
    } else if (events[i].effect || (checks_.races && could_race(events[i], matched))) {
      return std::nullopt;
    } else if (!first) {
      first = i;
    }
  }
  return matched == shorter.size() ? first : std::nullopt;
}

std::optional<Detour> Detours::as_undone(std::span<const HistoryEvent> turn) const {
  if (std::ranges::none_of(turn, &HistoryEvent::effect)) return std::nullopt;
  Detour detour;
  for (const HistoryEvent& event : turn) {
    const auto changes_it = [&](const HistoryEvent& other) {
      return other.effect && other.address == event.address;
    };
    const auto first = std::ranges::find_if(turn, changes_it);
    detour.left |= event.spurious;
    if (first == turn.end() && !(event.hidden && now_->is_on_stack(event.address))) {
      detour.reads.push_back({event.address, event.size, event.value});
    }
    if (!event.effect) continue;
    // Under weak memory, a store that has been undone can still be read.
    const bool is_lock = event.kind == AccessKind::kLock || event.kind == AccessKind::kUnlock;
    if (is_lock ? first->kind != AccessKind::kLock
                : !is_atomic(event.kind) || first->kind == AccessKind::kStore ||
                      checks_.weak_memory || event.size != first->size) {
      return std::nullopt;
    }
    if (&event != &*first) continue;
    const HistoryEvent& last = *std::find_if(turn.rbegin(), turn.rend(), changes_it);
    int held = 0;
    for (const HistoryEvent& other : turn) {
      if (changes_it(other)) held += other.kind == AccessKind::kUnlock ? -1 : 1;
    }
    const auto sees_it = [&](const Switching& other) {
      return other.by != now_ && overlap(other.touch, {event.address, event.address + event.size});
    };
    if ((is_lock ? held != 0 || last.kind != AccessKind::kUnlock : last.after != event.before) ||
        std::any_of(accesses_.begin() + event.time, accesses_.begin() + last.time, sees_it)) {
      return std::nullopt;
    }
    detour.reads.push_back({event.address, event.size, last.after});
  }
  return detour;
}

}  // namespace linsift::scheduler
