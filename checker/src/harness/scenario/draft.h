// Draft: the seeded draws from which a scenario is made.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "linsift/random.h"
#include "results/scenario.h"
#include "scenario/definition.h"

namespace linsift::checker {

// Operations to draw from, by number.
using Menu = std::vector<std::uint32_t>;

// What an operation seems to do, which is all that before and after parts go by.
enum class Purpose : std::uint8_t { kAdds, kRemoves, kReads, kOther };

class Draft {
 public:
  Draft(const Definition& definition, std::uint64_t seed, std::uint64_t index);

  int between(int low, int high) { return low + static_cast<int>(random_.below(high - low + 1)); }
  bool chance(int one_in) { return random_.below(one_in) == 0; }
  template <class Items>
  const auto& any_of(const Items& items) {
    return items[random_.below(std::size(items))];
  }

  const Menu& all() const { return all_; }
  const Menu& with(Purpose purpose) const { return by_purpose_[static_cast<int>(purpose)]; }
  const Menu& adders() const { return with(Purpose::kAdds).empty() ? all_ : with(Purpose::kAdds); }
  // What each thread may run. There are fewer than `threads` if the roles leave some with nothing.
  std::vector<Menu> deal_roles(int threads);

  Action draw(const Menu& menu);
  // One whose key, its first argument, is that of `other` if its generator could have drawn that.
  Action draw_on_key(const Menu& menu, const Action& other);
  bool has_key(const Action& action) const;
  // Appends `count` actions, or none if the menu is empty.
  void append(Actions& part, const Menu& menu, int count);

  // Some threads keep to one kind of operation, as real producers and consumers do.
  void fill_column(Actions& column, const Menu& menu, int count);
  // `reach` bounds the number of items, which is often near a power of two, as capacities are.
  void fill_before(Actions& before, int reach);
  // A lost or doubled item shows only if the container is looked at afterwards. This looks for up
  // to `most_items`.
  void fill_after(Scenario& scenario, int most_items = kMaxActions);

  // Gives the arguments of gen::unique() their values. The first `ascending` actions get theirs in
  // order, so that they do not depend on what follows.
  void number_uniques(Scenario& scenario, std::size_t ascending = 0);

 private:
  std::uint64_t weight(std::uint32_t i) const { return definition_.operations[i].weight; }
  std::size_t arity(std::uint32_t i) const { return definition_.operations[i].domains.size(); }
  bool draw_same_keys(std::uint32_t a, std::uint32_t b);
  void look_up_keys(Actions& after, std::span<const Action> writes);

  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random_.below(i)]);
  }

  const Definition& definition_;
  Random random_;
  Menu all_;
  std::vector<Purpose> purposes_;  // By operation.
  std::array<Menu, 4> by_purpose_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, bool> same_keys_;
};

}  // namespace linsift::checker
