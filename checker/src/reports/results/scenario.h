// Scenario: which operations run, with what arguments, on which threads. Its actions are numbered
// from 0: the before part, each column in turn, the after part.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "linsift/value.h"

namespace linsift::checker {

inline constexpr int kMaxColumns = 16;
inline constexpr std::size_t kMaxActions = 4096;  // In a scenario that is text, or generated.

struct Action {
  std::uint32_t operation = 0;  // An index into Definition::operations.
  std::vector<Value> args;

  friend bool operator==(const Action&, const Action&) = default;
};

using Actions = std::vector<Action>;

// A program's is empty.
struct Scenario {
  std::size_t size() const {
    std::size_t count = before.size() + after.size();
    for (const Actions& column : columns) count += column.size();
    return count;
  }

  // Calls visit(action, thread) for each action, in the order of their numbers.
  template <class Visit>
  void for_each(Visit visit) const {
    walk(*this, visit);
  }
  template <class Visit>
  void for_each(Visit visit) {
    walk(*this, visit);
  }

  friend bool operator==(const Scenario&, const Scenario&) = default;

  Actions before;                // On thread 0.
  std::vector<Actions> columns;  // On threads 1 to N. There may be none.
  Actions after;                 // On thread 0.

 private:
  template <class Self, class Visit>
  static void walk(Self& self, Visit& visit) {
    for (auto& action : self.before) visit(action, 0);
    int thread = 0;
    for (auto& column : self.columns) {
      ++thread;
      for (auto& action : column) visit(action, thread);
    }
    for (auto& action : self.after) visit(action, 0);
  }
};

// What one action did. Stamps are positive; 0 means that it did not happen.
struct Observed {
  std::int64_t call = 0;
  std::int64_t ret = 0;
  Value result;
};

}  // namespace linsift::checker
