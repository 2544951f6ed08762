// The ordinary scenarios. Those of special shapes are in shapes.cpp.
#include "scenario/generator.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace linsift::checker {
namespace {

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

// So few that the values of gen::unique() stay within the bound too.
std::size_t most_actions(const Definition& definition, const Options& options) {
  std::size_t holes = 1;
  for (const OperationDefinition& operation : definition.operations) {
    holes = std::max<std::size_t>(holes, std::ranges::count(operation.domains, nullptr));
  }
  return std::max<std::size_t>(options.max_operations.value_or(kMaxActions) / holes, 2);
}

}  // namespace

// The longest part gives way, or of equals the after part.
void Generator::trim(Scenario& scenario, std::size_t most) {
  for (std::size_t size = scenario.size(); size > most; --size) {
    Actions* longest = &scenario.after;
    if (scenario.before.size() > longest->size()) longest = &scenario.before;
    for (Actions& column : scenario.columns) {
      if (column.size() > longest->size()) longest = &column;
    }
    longest->pop_back();
    std::erase(scenario.columns, Actions());
  }
}

Generator::Generator(const Definition& definition, const Options& options, Waiting waiting)
    : definition_(definition),
      seed_(options.seed),
      threads_(options.threads),
      ops_(options.ops),
      most_actions_(most_actions(definition, options)),
      has_weak_memory_(options.memory == Memory::kWeak),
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
    for (const Menu& menu : draft.deal_roles(threads)) {
      draft.fill_column(scenario.columns.emplace_back(), menu,
                        largest || draft.chance(2) ? ops : draft.between(1, ops));
    }
    const std::size_t wanted = std::min<std::size_t>(scenario.columns.size(), 2);
    draft.fill_after(scenario);
    trim(scenario, most_actions_);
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
  const std::vector<Menu> menus = draft.deal_roles(threads_.value_or(kDefaultThreads));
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
