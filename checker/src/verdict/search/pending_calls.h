// PendingCalls: the pending calls, which the search may use or leave. Equal ones form a class and
// are used in the order of their calls, so that a count for each class says which are gone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/machine.h"
#include "search/frontier.h"
#include "search/memo.h"
#include "search/part.h"

namespace linsift::checker {

class PendingCalls {
 public:
  void clear() { members_.clear(); }
  void add(std::uint32_t position) { members_.push_back(position); }
  void classify(const Part& part, std::span<const Call> calls, bool by_thread,
                const Frontier& frontier);

  // Classes are numbered in the order of their first calls. Whether this one has a call by `time`.
  bool exists(std::size_t group, std::int64_t time) const {
    return group < groups_.size() && groups_[group].first_call <= time;
  }
  std::uint32_t first_of(std::size_t group) const { return members_[groups_[group].begin]; }
  std::optional<std::uint32_t> next_of(std::size_t group) const {
    const std::size_t at = groups_[group].begin + used_[group];
    return at < groups_[group].end ? std::optional(members_[at]) : std::nullopt;
  }

  void use(std::size_t group) { ++used_[group]; }
  void restore(std::size_t group) { --used_[group]; }
  std::span<const std::uint32_t> used() const { return used_; }

  // Reduces `reasons`, from `first` on, to one condition a class, and to none that is not met now.
  void condense(std::vector<Usage>& reasons, std::size_t first);

 private:
  struct Group {
    std::int64_t first_call;
    std::uint32_t begin;
    std::uint32_t end;
  };

  std::vector<std::uint32_t> members_;  // Positions, class by class.
  std::vector<Group> groups_;
  std::vector<std::uint32_t> used_;
  std::vector<std::uint32_t> strongest_;  // By class. All 0 outside condense().
};

}  // namespace linsift::checker
