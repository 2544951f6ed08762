// One sweep over the calls and returns, with bounds on what can have been done.
#include "sequence/counting.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace linsift::checker {

std::optional<std::uint32_t> first_miscounted(const Actions& actions) {
  std::vector<std::tuple<std::int64_t, bool, std::uint32_t>>
      events;  // Time, is a return, position.
  for (std::uint32_t i = 0; i < actions.all.size(); ++i) {
    const Interval& interval = actions.all[i].interval;
    events.emplace_back(interval.call, false, i);
    if (interval.required) events.emplace_back(interval.ret, true, i);
  }
  std::ranges::sort(events);

  struct Counts {
    std::int32_t pushes = 0;
    std::int32_t pops = 0;
  };
  const auto first_size = static_cast<std::int32_t>(actions.initial.size());
  Counts possible = {first_size};
  Counts certain = {first_size};
  std::vector<Counts> certain_at_call(actions.all.size());
  absl::flat_hash_map<Word, std::int32_t> available;
  for (const Word item : actions.initial) ++available[item];

  for (const auto& [time, is_return, position] : events) {
    const Action& action = actions.all[position];
    if (!is_return) {
      certain_at_call[position] = certain;
      const Effect& most = action.most();
      possible.pushes += most.growth() > 0 ? 1 : 0;
      possible.pops += most.growth() < 0 ? 1 : 0;
      if (most.growth() > 0) ++available[most.value];
    } else if (!action.alternative) {
      const Effect& effect = action.effect;
      const Counts before = certain_at_call[position];
      if (effect.least_size > possible.pushes - before.pops ||
          effect.most_size < before.pushes - possible.pops)
        return position;
      certain.pushes += effect.growth() > 0 ? 1 : 0;
      certain.pops += effect.growth() < 0 ? 1 : 0;
      if (effect.kind == Effect::Kind::kPop && --available[effect.value] < 0) return position;
      if (effect.kind == Effect::Kind::kPeek && !available.contains(effect.value)) return position;
    }
  }
  return std::nullopt;
}

}  // namespace linsift::checker
