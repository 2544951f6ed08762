// Writes, edits and follows scripts.
#include "explore/script.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "strategies/thread_set.h"

namespace linsift::checker {
namespace {

using scheduler::AccessKind;
using scheduler::ThreadChoice;
using Slice = Script::Slice;

bool contested(const ThreadChoice& choice) { return choice.enabled.has_several(); }

// Joins a slice to the next one of its actor, at the place of the one or of the other.
void join(std::vector<Slice>& slices, std::size_t index, bool early) {
  const auto first = slices.begin() + index;
  const auto second = std::ranges::find(first + 1, slices.end(), first->actor, &Slice::actor);
  if (second != slices.end()) {
    second->steps += first->steps;
    *first = *second;
    slices.erase(early ? second : first);
  } else if (early) {
    first->preempted = false;
  } else {
    slices.erase(first);
  }
}

}  // namespace

Script adapted(const Script& script, std::span<const std::uint32_t> origins, bool same_threads) {
  absl::flat_hash_map<Actor, Actor> numbers;
  for (std::size_t i = 0; i < origins.size(); ++i) numbers.emplace(origins[i], i);
  const auto renumber = [&](const auto& items, auto& kept) {
    for (auto item : items) {
      if (item.actor >= 0) {
        const auto found = numbers.find(item.actor);
        if (found == numbers.end()) continue;
        item.actor = found->second;
      } else if (!same_threads) {
        continue;
      }
      kept.push_back(item);
    }
  };
  Script result;
  renumber(script.slices, result.slices);
  renumber(script.deviations, result.deviations);
  return result;
}

Script jittered(Script script, Random& random) {
  std::vector<std::uint32_t*> places;
  for (Slice& slice : script.slices) {
    if (slice.preempted) places.push_back(&slice.steps);
  }
  for (Script::Deviation& deviation : script.deviations) places.push_back(&deviation.ordinal);
  for (auto moves = 1 + random.below(2); moves > 0 && !places.empty(); --moves) {
    std::uint32_t& place = *places[random.below(places.size())];
    const auto distance = static_cast<std::uint32_t>(1 + random.below(1 + random.below(4)));
    place = random.below(2) == 0 ? place + distance : place - std::min(place, distance);
  }
  return script;
}

bool simplified(const Script& script, std::size_t index, Script& result) {
  result = script;
  const auto is_next = [&] { return index-- == 0; };
  const std::size_t count = script.slices.size();
  std::vector<std::size_t> preempted;
  for (std::size_t i = 0; i < count; ++i) {
    if (script.slices[i].preempted) preempted.push_back(i);
  }
  // Of the preemptions, takes out those that are `wanted`, by their ranks.
  const auto remove = [&](auto wanted) {
    for (std::size_t rank = preempted.size(); rank-- > 0;) {
      if (wanted(rank)) join(result.slices, preempted[rank], true);
    }
    return true;
  };
  // Many at once, then all but one, which is what most bugs need, and then single ones.
  for (std::size_t chunk = preempted.size(); chunk >= 2; chunk /= 2) {
    for (std::size_t start = 0; start < preempted.size(); start += chunk) {
      if (is_next()) return remove([&](std::size_t rank) { return rank - start < chunk; });
    }
  }
  for (std::size_t kept = 0; kept < preempted.size() && preempted.size() > 2; ++kept) {
    if (is_next()) return remove([&](std::size_t rank) { return rank != kept; });
  }
  for (std::size_t i = count; i-- > 0;) {
    for (const bool early : {true, false}) {
      if (!script.slices[i].preempted || !is_next()) continue;
      join(result.slices, i, early);
      return true;
    }
  }
  if (script.deviations.size() > 1 && is_next()) {
    result.deviations.clear();
    return true;
  }
  if (index >= script.deviations.size()) return false;
  result.deviations.erase(result.deviations.begin() + index);
  return true;
}

ActorTracker::ActorTracker(const Scenario& scenario)
    : returned_(scenario.size()), asked_(scheduler::kMaxThreads + scenario.size()) {
  scenario.for_each([&](const Action& /*action*/, int thread) { threads_.push_back(thread); });
  for (int thread = 0; thread < scheduler::kMaxThreads; ++thread) actors_[thread] = ~thread;
}

void ActorTracker::on_access(int thread, const scheduler::Access& access) {
  if (access.kind == AccessKind::kCall) {
    stepping_ = actors_[thread] = static_cast<Actor>(access.address);
  } else if (access.kind == AccessKind::kReturn) {
    returned_[access.address] = true;
    actors_[thread] = ~thread;
  }
}

Script::Deviation ActorTracker::count(const scheduler::ValueChoice& choice) {
  const Actor actor = actors_[choice.thread];
  auto& asked = asked_[actor + scheduler::kMaxThreads][static_cast<std::size_t>(choice.kind)];
  return {actor, choice.kind, asked++, 0};
}

int ScriptWriter::pick_thread(const ThreadChoice& choice) {
  const int thread =
      contested(choice) ? inner_.pick_thread(choice) : scheduler::lowest(choice.enabled);
  if (thread == kAbandon) return kAbandon;
  const bool recorded = chosen_;
  end_step();
  if (recorded && thread != choice.current) {
    script_.slices.back().preempted = choice.preemptible;
  }
  chosen_ = !choice.forced;
  tracker_.begin_step(thread);
  return thread;
}

int ScriptWriter::pick_value(const scheduler::ValueChoice& choice) {
  Script::Deviation deviation = tracker_.count(choice);
  deviation.value = inner_.pick_value(choice);
  if (deviation.value > 0) script_.deviations.push_back(deviation);
  return deviation.value;
}

void ScriptWriter::end_step() {
  if (!std::exchange(chosen_, false)) return;
  std::vector<Slice>& slices = script_.slices;
  if (slices.empty() || slices.back().actor != tracker_.stepping()) {
    slices.push_back({tracker_.stepping()});
  }
  ++slices.back().steps;
}

Script ScriptWriter::finish() {
  end_step();
  return std::move(script_);
}

int ScriptReader::pick_thread(const ThreadChoice& choice) {
  if (given_ > 0 && tracker_.stepping() == script_.slices[cursor_].actor) ++taken_;
  const int thread = next_thread(choice);
  tracker_.begin_step(thread);
  return thread;
}

int ScriptReader::next_thread(const ThreadChoice& choice) {
  for (; cursor_ < script_.slices.size(); ++cursor_, taken_ = given_ = 0) {
    const Slice& slice = script_.slices[cursor_];
    const int thread = tracker_.thread_of(slice.actor);
    const bool outside = slice.actor < 0;
    // Between actions a thread has no end of its own to run to.
    const bool counted = slice.preempted || (outside && has_actions_);
    const bool gives_way = choice.yielding && choice.current == thread && given_ >= slice.steps;
    if (tracker_.has_returned(slice.actor) || (counted && taken_ >= slice.steps) ||
        (outside && tracker_.actor_on(thread) >= 0) || gives_way) {
      continue;
    }
    if (scheduler::has(choice.enabled, thread) && !choice.forced) {
      ++given_;
      return thread;
    }
    // While a single thread can run, as in the before part, a slice that has not begun waits.
    if (!contested(choice) && given_ == 0) break;
  }
  return scheduler::undisturbed(choice);
}

int ScriptReader::pick_value(const scheduler::ValueChoice& choice) {
  const Script::Deviation here = tracker_.count(choice);
  for (const Script::Deviation& deviation : script_.deviations) {
    if (deviation.actor == here.actor && deviation.kind == here.kind &&
        deviation.ordinal == here.ordinal) {
      return std::min(deviation.value, choice.count - 1);
    }
  }
  return 0;
}

}  // namespace linsift::checker
