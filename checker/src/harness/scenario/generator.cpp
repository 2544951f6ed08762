#include "scenario/generator.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "linsift/random.h"
#include "models/specification.h"

namespace linsift::checker {
namespace {

using Operations = std::vector<std::uint32_t>;

// What an operation seems to do, which is all that before and after parts go by.
enum class Effect : std::uint8_t { kAdds, kRemoves, kReads, kOther };

Effect effect_of(const Definition& definition, const OperationDefinition& operation) {
  if (operation.no_effect) return Effect::kOther;
  std::string_view name = operation.model_name;
  if (definition.model) {
    const Specification& model = definition.model->specification();
    name = model.signatures()[model.find(name, operation.domains.size()).value()].name;
  }
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(
        words, [&](std::string_view word) { return name.find(word) != std::string_view::npos; });
  };
  if (has({"pop", "dequeue", "take", "steal", "erase", "remove", "receive"}))
    return Effect::kRemoves;
  if (has({"push", "enqueue", "insert", "put", "send"})) return Effect::kAdds;
  if (has({"get", "read", "contains", "find", "peek", "size", "empty", "closed", "available"}))
    return Effect::kReads;
  if (operation.domains.empty()) {
    return operation.returns == detail::Returns::kNothing ? Effect::kOther : Effect::kRemoves;
  }
  return std::ranges::count(operation.domains, nullptr) > 0 ? Effect::kAdds : Effect::kOther;
}

// Draws one scenario.
class Draft {
 public:
  Draft(const Definition& definition, std::uint64_t seed, std::uint64_t index)
      : definition_(definition), random_(Random(Random(seed).next() ^ index).next()) {
    for (std::uint32_t i = 0; i < definition.operations.size(); ++i) {
      if (definition.operations[i].weight == 0) continue;
      all_.push_back(i);
      effects_[i] = effect_of(definition, definition.operations[i]);
      by_effect_[static_cast<int>(effects_[i])].push_back(i);
    }
  }

  int between(int low, int high) { return low + static_cast<int>(random_.below(high - low + 1)); }
  bool chance(int one_in) { return random_.below(one_in) == 0; }

  // What each thread may run. There are fewer than `threads` if the roles leave some with nothing.
  std::vector<Operations> deal_roles(int threads) {
    std::vector<std::string_view> roles;
    for (const std::uint32_t i : all_) {
      const std::string& role = definition_.operations[i].role;
      if (!role.empty() && std::ranges::count(roles, role) == 0) roles.emplace_back(role);
    }
    shuffle(roles);
    std::vector<Operations> menus(threads);
    for (const std::uint32_t i : all_) {
      const auto role = std::ranges::find(roles, definition_.operations[i].role);
      for (int thread = 0; thread < threads; ++thread) {
        if (role == roles.end() || (role - roles.begin()) % threads == thread) {
          menus[thread].push_back(i);
        }
      }
    }
    std::erase(menus, Operations());
    return menus;
  }

  Action draw(const Operations& menu) {
    std::uint64_t total = 0;
    for (const std::uint32_t i : menu) total += definition_.operations[i].weight;
    std::uint64_t ticket = random_.below(total);
    auto chosen = menu.begin();
    for (; ticket >= weight(*chosen); ++chosen) ticket -= weight(*chosen);
    Action action{.operation = *chosen, .args = {}};
    for (const auto& domain : definition_.operations[*chosen].domains) {
      action.args.push_back(domain != nullptr ? domain->draw(random_) : Value(1));
    }
    return action;
  }

  // Appends `count` actions, or none if the menu is empty.
  void append(Actions& part, const Operations& menu, int count) {
    for (int i = 0; i < count && !menu.empty(); ++i) part.push_back(draw(menu));
  }

  // Some threads keep to one kind of operation, as real producers and consumers do.
  void fill_column(Actions& column, const Operations& menu, int count) {
    Operations narrow = menu;
    if (count > 2 && chance(3)) {
      const Effect effect = effects_[draw(menu).operation];
      std::erase_if(narrow, [&](std::uint32_t i) { return effects_[i] != effect; });
    }
    append(column, narrow, count);
  }

  // `reach` bounds the number of items, which is often near a power of two, as capacities are.
  void fill_before(Actions& before, int reach) {
    int items = between(1, std::min(reach, 4));
    if (reach > 4 && chance(2)) {
      int power = 4;
      while (power * 2 <= reach && !chance(3)) power *= 2;
      items = power + between(-2, 1);
    }
    switch (random_.below(8)) {
      case 0:
        return;
      case 1:
        return append(before, all_, items);
      case 2:
      case 3:
        return append(before, adders(), between(1, std::min(reach, 3)));
      case 4:
      case 5:  // Full, or about to grow.
        return append(before, adders(), items);
      case 6:  // Nodes on a free list.
        append(before, adders(), items);
        append(before, with(Effect::kRemoves), chance(2) ? items : between(1, items));
        break;
      default:  // Indices about to wrap.
        for (int i = 0; i < items; ++i) {
          append(before, adders(), 1);
          append(before, with(Effect::kRemoves), 1);
        }
    }
    append(before, adders(), between(0, 2));
  }

  // A lost or doubled item shows only if the container is looked at afterwards.
  void fill_after(Scenario& scenario) {
    Actions& after = scenario.after;
    Operations takers = with(Effect::kRemoves);
    std::erase_if(takers, [&](std::uint32_t i) { return arity(i) != 0; });
    // Only those that need not wait can show that nothing is left.
    Operations prompt = takers;
    std::erase_if(prompt, [&](std::uint32_t i) { return definition_.operations[i].blocking; });

    int items = 0;
    std::vector<Action> keyed;
    scenario.for_each([&](const Action& action, int thread) {
      const Effect effect = effects_[action.operation];
      if (effect == Effect::kAdds) ++items;
      if (effect == Effect::kRemoves && thread == 0 && items > 0) --items;
      if (effect != Effect::kReads && !action.args.empty()) keyed.push_back(action);
    });

    for (const std::uint32_t reader : with(Effect::kReads)) {
      if (arity(reader) == 0) after.push_back({.operation = reader, .args = {}});
    }
    look_up_keys(after, keyed);
    append(after, prompt.empty() ? takers : prompt, items + 1);
    // A corrupt free list or index shows only when it is used again.
    if (after.empty() || chance(4)) {
      const int more = between(1, 2);
      append(after, adders(), more);
      append(after, prompt.empty() ? takers : prompt, more);
    }
  }

  // Gives the arguments of gen::unique() their values.
  void number_uniques(Scenario& scenario) {
    std::vector<Value*> holes;
    scenario.for_each([&](Action& action, int) {
      for (std::size_t i = 0; i < action.args.size(); ++i) {
        if (definition_.operations[action.operation].domains[i] == nullptr) {
          holes.push_back(&action.args[i]);
        }
      }
    });
    shuffle(holes);
    for (std::size_t i = 0; i < holes.size(); ++i) *holes[i] = i + 1;
  }

 private:
  std::uint64_t weight(std::uint32_t i) const { return definition_.operations[i].weight; }
  std::size_t arity(std::uint32_t i) const { return definition_.operations[i].domains.size(); }
  const Operations& with(Effect effect) const { return by_effect_[static_cast<int>(effect)]; }
  const Operations& adders() const {
    return with(Effect::kAdds).empty() ? all_ : with(Effect::kAdds);
  }

  // Asks after each key that was written. Keys are redrawn until they match, since only the asking
  // operation's own generator knows its domain.
  void look_up_keys(Actions& after, const std::vector<Action>& writes) {
    constexpr int kDraws = 48;
    Operations askers = with(Effect::kReads);
    std::erase_if(askers, [&](std::uint32_t i) { return arity(i) == 0; });
    if (askers.empty()) askers = with(Effect::kRemoves);
    std::erase_if(askers, [&](std::uint32_t i) { return arity(i) == 0; });
    std::vector<Value> keys;
    for (const Action& write : writes) {
      if (std::ranges::count(keys, write.args[0]) == 0) keys.push_back(write.args[0]);
    }
    for (std::size_t tries = kDraws * keys.size(); tries > 0 && !askers.empty() && !keys.empty();
         --tries) {
      Action action = draw(askers);
      if (std::erase(keys, action.args[0]) != 0) after.push_back(std::move(action));
    }
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random_.below(i)]);
  }

  const Definition& definition_;
  Random random_;
  Operations all_;
  std::map<std::uint32_t, Effect> effects_;
  std::array<Operations, 4> by_effect_;
};

void erase_action(Scenario& scenario, std::size_t number) {
  const auto erase_from = [&](Actions& part) {
    const bool here = number < part.size();
    if (here) part.erase(part.begin() + static_cast<std::ptrdiff_t>(number));
    if (!here) number -= part.size();
    return here;
  };
  if (erase_from(scenario.before) || std::ranges::any_of(scenario.columns, erase_from)) {
    std::erase(scenario.columns, Actions());
  } else {
    erase_from(scenario.after);
  }
}

}  // namespace

Generator::Generator(const Definition& definition, const Options& options, Waiting waiting)
    : definition_(definition),
      seed_(options.seed),
      threads_(options.threads),
      ops_(options.ops),
      waiting_(waiting) {}

bool Generator::has_operations() const {
  return std::ranges::any_of(definition_.operations, &OperationDefinition::weight);
}

Scenario Generator::at(std::uint64_t index) const {
  constexpr int kAttempts = 40;
  Draft draft(definition_, seed_, index);
  // What the scenarios can reach grows with the index, and is at its limit from 96 on.
  const int stage = static_cast<int>(std::min<std::uint64_t>(index / 6, 16));
  const auto grown = [&](int least, int most) {
    return std::min(most, least + ((most - least) * stage + 15) / 16);
  };
  const int most_threads = grown(2, threads_.value_or(kDefaultThreads));
  const int most_ops = grown(1, ops_.value_or(kDefaultOps));

  Scenario best;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    // Where operations wait for each other, the smallest sizes may allow nothing.
    const int ops_limit = std::min(most_ops + attempt / 8, ops_.value_or(kDefaultOps));
    const bool largest = draft.chance(4);
    const int threads =
        largest ? most_threads : draft.between(std::min(2, most_threads), most_threads);
    const int ops = largest ? ops_limit : draft.between(1, ops_limit);

    Scenario scenario;
    draft.fill_before(scenario.before, stage < 4 ? 2 + stage : draft.chance(4) ? stage * 4 : 8);
    for (const Operations& menu : draft.deal_roles(threads)) {
      draft.fill_column(scenario.columns.emplace_back(), menu,
                        largest || draft.chance(2) ? ops : draft.between(1, ops));
    }
    const std::size_t wanted = std::min<std::size_t>(scenario.columns.size(), 2);
    draft.fill_after(scenario);
    draft.number_uniques(scenario);
    bool cut = false;
    while (const auto stuck = stuck_action(definition_, scenario, waiting_)) {
      erase_action(scenario, *stuck);
      cut = true;
    }
    if (cut) draft.number_uniques(scenario);
    if (cut && stuck_action(definition_, scenario, waiting_)) continue;
    if (scenario.columns.size() >= wanted) return scenario;
    if (scenario.size() > best.size()) best = std::move(scenario);
  }
  return best;
}

Scenario Generator::long_run(std::uint64_t index, std::size_t operations) const {
  Draft draft(definition_, seed_, index);
  const std::vector<Operations> menus = draft.deal_roles(threads_.value_or(kDefaultThreads));
  Scenario scenario;
  for (std::size_t i = 0; i < menus.size() && i < operations; ++i) {
    const auto share = static_cast<int>((operations + menus.size() - 1 - i) / menus.size());
    scenario.columns.emplace_back().reserve(share);
    draft.append(scenario.columns.back(), menus[i], share);
  }
  draft.number_uniques(scenario);
  return scenario;
}

}  // namespace linsift::checker
