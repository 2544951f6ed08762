// Sorts pending calls into classes.
#include "search/pending_calls.h"

#include <algorithm>
#include <tuple>

namespace linsift::checker {

void PendingCalls::classify(const Part& part, std::span<const Call> calls, bool by_thread,
                            const Frontier& frontier) {
  groups_.clear();
  used_.clear();
  if (members_.empty()) return;
  // A call that a link leads to becomes ready in its own time, so it is a class by itself.
  const auto kind_of = [&](std::uint32_t position) {
    const Call& call = calls[position];
    return std::tuple(call.code, call.first, call.second, by_thread ? call.thread : 0,
                      frontier.is_linked(position) ? position + 1 : 0);
  };
  const auto alike = [&](std::uint32_t a, std::uint32_t b) {
    return kind_of(a) == kind_of(b) && (part.args(a).size() <= 2 || part[a].args == part[b].args);
  };
  std::ranges::sort(members_, {}, [&](std::uint32_t position) {
    return std::tuple(kind_of(position), part[position].call, position);
  });
  for (std::uint32_t i = 0; i < members_.size(); ++i) {
    if (i == 0 || !alike(members_[i - 1], members_[i])) {
      groups_.push_back({part[members_[i]].call, i, i});
    }
    ++groups_.back().end;
  }
  std::ranges::sort(groups_, {}, [&](const Group& group) {
    return std::pair(group.first_call, members_[group.begin]);
  });
  used_.assign(groups_.size(), 0);
  strongest_.assign(groups_.size(), 0);
}

void PendingCalls::condense(std::vector<Usage>& reasons, std::size_t first) {
  std::size_t kept = first;
  for (std::size_t i = first; i < reasons.size(); ++i) {
    const std::uint32_t group = reasons[i].group;
    const std::uint32_t count = std::min(reasons[i].count, used_[group]);
    if (count > 0 && strongest_[group] == 0) reasons[kept++].group = group;
    strongest_[group] = std::max(strongest_[group], count);
  }
  reasons.resize(kept);
  for (std::size_t i = first; i < kept; ++i) {
    reasons[i].count = std::exchange(strongest_[reasons[i].group], 0);
  }
}

}  // namespace linsift::checker
