#include "scenario/draft.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "models/specification.h"

namespace linsift::checker {
namespace {

// For a key that an operation's generator may or may not give.
constexpr int kDrawsForAKey = 48;

Purpose purpose_of(const Definition& definition, const OperationDefinition& operation) {
  if (operation.no_effect) return Purpose::kOther;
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
    return Purpose::kRemoves;
  if (has({"push", "enqueue", "insert", "put", "send"})) return Purpose::kAdds;
  if (has({"get", "read", "contains", "find", "peek", "size", "empty", "closed", "available"}))
    return Purpose::kReads;
  if (operation.domains.empty()) {
    return operation.returns == detail::Returns::kNothing ? Purpose::kOther : Purpose::kRemoves;
  }
  return std::ranges::count(operation.domains, nullptr) > 0 ? Purpose::kAdds : Purpose::kOther;
}

}  // namespace

Draft::Draft(const Definition& definition, std::uint64_t seed, std::uint64_t index)
    : definition_(definition), random_(Random(Random(seed).next() ^ index).next()) {
  for (std::uint32_t i = 0; i < definition.operations.size(); ++i) {
    purposes_.push_back(purpose_of(definition, definition.operations[i]));
    if (definition.operations[i].weight == 0) continue;
    all_.push_back(i);
    by_purpose_[static_cast<int>(purposes_[i])].push_back(i);
  }
}

std::vector<Menu> Draft::deal_roles(int threads) {
  std::vector<std::string_view> roles;
  for (const std::uint32_t i : all_) {
    const std::string& role = definition_.operations[i].role;
    if (!role.empty() && std::ranges::count(roles, role) == 0) roles.emplace_back(role);
  }
  shuffle(std::span(roles));
  std::vector<Menu> menus(threads);
  for (const std::uint32_t i : all_) {
    const auto role = std::ranges::find(roles, definition_.operations[i].role);
    for (int thread = 0; thread < threads; ++thread) {
      if (role == roles.end() || (role - roles.begin()) % threads == thread) {
        menus[thread].push_back(i);
      }
    }
  }
  std::erase(menus, Menu());
  return menus;
}

Action Draft::draw(const Menu& menu) {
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

void Draft::append(Actions& part, const Menu& menu, int count) {
  for (int i = 0; i < count && !menu.empty(); ++i) part.push_back(draw(menu));
}

void Draft::fill_column(Actions& column, const Menu& menu, int count) {
  Menu narrow = menu;
  if (count > 2 && chance(3)) {
    const Purpose purpose = purposes_[draw(menu).operation];
    std::erase_if(narrow, [&](std::uint32_t i) { return purposes_[i] != purpose; });
  }
  append(column, narrow, count);
}

void Draft::fill_before(Actions& before, int reach) {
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
      append(before, with(Purpose::kRemoves), chance(2) ? items : between(1, items));
      break;
    default:  // Indices about to wrap.
      for (int i = 0; i < items; ++i) {
        append(before, adders(), 1);
        append(before, with(Purpose::kRemoves), 1);
      }
  }
  append(before, adders(), between(0, 2));
}

void Draft::fill_after(Scenario& scenario, int most_items) {
  Actions& after = scenario.after;
  Menu takers = with(Purpose::kRemoves);
  std::erase_if(takers, [&](std::uint32_t i) { return arity(i) != 0; });
  // Only those that need not wait can show that nothing is left.
  Menu prompt = takers;
  std::erase_if(prompt, [&](std::uint32_t i) { return definition_.operations[i].blocking; });

  int items = 0;
  std::vector<Action> keyed;
  scenario.for_each([&](const Action& action, int thread) {
    const Purpose purpose = purposes_[action.operation];
    if (purpose == Purpose::kAdds) ++items;
    if (purpose == Purpose::kRemoves && thread == 0 && items > 0) --items;
    if (purpose != Purpose::kReads && !action.args.empty()) keyed.push_back(action);
  });

  for (const std::uint32_t reader : with(Purpose::kReads)) {
    if (arity(reader) == 0) after.push_back({.operation = reader, .args = {}});
  }
  look_up_keys(after, std::span(keyed).last(std::min<std::size_t>(keyed.size(), most_items)));
  append(after, prompt.empty() ? takers : prompt, std::min(items + 1, most_items));
  // A corrupt free list or index shows only when it is used again.
  if (after.empty() || chance(4)) {
    const int more = between(1, 2);
    append(after, adders(), more);
    append(after, prompt.empty() ? takers : prompt, more);
  }
}

bool Draft::has_key(const Action& action) const {
  return !action.args.empty() && definition_.operations[action.operation].domains[0] != nullptr;
}

// Generators cannot be compared, but what they draw can.
bool Draft::draw_same_keys(std::uint32_t a, std::uint32_t b) {
  const auto [entry, is_new] = same_keys_.try_emplace({a, b}, true);
  Random for_a(0);
  Random for_b(0);
  for (int i = 0; is_new && entry->second && i < kDrawsForAKey; ++i) {
    entry->second = definition_.operations[a].domains[0]->draw(for_a) ==
                    definition_.operations[b].domains[0]->draw(for_b);
  }
  return entry->second;
}

Action Draft::draw_on_key(const Menu& menu, const Action& other) {
  Action action = draw(menu);
  if (!has_key(action) || other.args.empty()) return action;
  if (has_key(other) && draw_same_keys(action.operation, other.operation)) {
    action.args[0] = other.args[0];
  }
  for (int i = 0; i < kDrawsForAKey && action.args[0] != other.args[0]; ++i) {
    action.args[0] = definition_.operations[action.operation].domains[0]->draw(random_);
  }
  return action;
}

// Asks after each key that was written.
void Draft::look_up_keys(Actions& after, std::span<const Action> writes) {
  Menu askers = with(Purpose::kReads);
  std::erase_if(askers, [&](std::uint32_t i) { return arity(i) == 0; });
  if (askers.empty()) askers = with(Purpose::kRemoves);
  std::erase_if(askers, [&](std::uint32_t i) { return arity(i) == 0; });
  if (askers.empty()) return;
  std::set<Value> asked;
  for (const Action& write : writes) {
    if (!asked.insert(write.args[0]).second) continue;
    Action action = draw_on_key(askers, write);
    if (action.args[0] == write.args[0]) after.push_back(std::move(action));
  }
}

void Draft::number_uniques(Scenario& scenario, std::size_t ascending) {
  std::vector<Value*> holes;
  std::size_t number = 0;
  std::size_t in_order = 0;
  scenario.for_each([&](Action& action, int) {
    for (std::size_t i = 0; i < action.args.size(); ++i) {
      if (definition_.operations[action.operation].domains[i] == nullptr) {
        holes.push_back(&action.args[i]);
      }
    }
    if (number++ < ascending) in_order = holes.size();
  });
  shuffle(std::span(holes).subspan(in_order));
  for (std::size_t i = 0; i < holes.size(); ++i) *holes[i] = i + 1;
}

}  // namespace linsift::checker
