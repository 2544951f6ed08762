// Copies and truncates parts.
#include "decide/slice.h"

#include <algorithm>

namespace linsift::checker {

Slice::Slice(const Specification& specification, Value init, const std::vector<std::string>& names)
    : specification_(&specification), init_(std::move(init)) {
  history_.names = names;
}

Slice::Slice(const Part& part) : Slice(part.specification, part.init, part.history.names) {
  history_.operations.reserve(part.size());
  for (std::size_t i = 0; i < part.size(); ++i) {
    add(part[i], part.codes[part.members[i]], part.members[i]);
    if (part.keys > 0) history_.operations.back().args = part.args(i);
  }
  for (const History::Edge& edge : part.history.edges) add_edge(edge.before, edge.after);
}

void Slice::add(Operation operation, std::uint16_t code, std::uint32_t source) {
  members_.push_back(static_cast<std::uint32_t>(size()));
  history_.operations.push_back(std::move(operation));
  codes_.push_back(code);
  sources_.push_back(source);
}

std::optional<std::uint32_t> Slice::find(std::uint32_t source) const {
  const auto found = std::ranges::lower_bound(sources_, source);
  if (found == sources_.end() || *found != source) return std::nullopt;
  return static_cast<std::uint32_t>(found - sources_.begin());
}

void Slice::add_edge(std::uint32_t first_source, std::uint32_t second_source) {
  const std::optional<std::uint32_t> before = find(first_source);
  const std::optional<std::uint32_t> after = find(second_source);
  if (before && after && !(*this)[*before].pending) history_.edges.push_back({*before, *after});
}

Slice Slice::until(std::int64_t time) const {
  return filtered([&](std::uint32_t, Operation& operation) {
    if (!operation.pending && operation.ret > time) {
      operation.pending = true;
      operation.ret = 0;
      operation.result = {};
    }
    return operation.call <= time && !operation.blocked;
  });
}

std::vector<std::int64_t> Slice::returns() const {
  std::vector<std::int64_t> times;
  for (const Operation& operation : history_.operations) {
    if (!operation.pending) times.push_back(operation.ret);
  }
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

}  // namespace linsift::checker
