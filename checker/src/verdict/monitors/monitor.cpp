// Picks the monitor for a container, and gives it an interval order to work on.
#include "monitors/monitor.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "monitors/containers.h"
#include "monitors/deadline.h"
#include "monitors/sorted_order.h"
#include "monitors/subject.h"
#include "monitors/timeline.h"

namespace linsift::checker {
namespace monitors {
namespace {

using Verdict = MonitorAnswer::Verdict;

// So that small multiples of an index or a time fit in 32 bits.
constexpr std::size_t kMostOperations = (std::size_t{1} << 29) - 1;

// The most that any monitor has been measured to take.
std::size_t bytes_per_operation(const MonitorQuery& query) {
  return query.wants_witness ? 128 : 96;
}

// Puts each completed idle operation into `order`, before the first operation that is called later.
std::vector<Index> with_idle(std::vector<Index> order, const Subject& subject,
                             const Timeline& timeline) {
  std::vector<Index> idle;
  for (Index at = 0; at < subject.size(); ++at) {
    if (!subject[at].pending && subject.is_idle(subject[at])) idle.push_back(at);
  }
  if (idle.empty()) return order;
  const auto call = [&](Index at) { return timeline.windows[at].call; };
  sort_by_key(idle, call);
  std::vector<Index> merged;
  merged.reserve(order.size() + idle.size());
  auto next = idle.begin();
  for (const Index at : order) {
    for (; next != idle.end() && call(*next) < call(at); ++next) merged.push_back(*next);
    merged.push_back(at);
  }
  merged.insert(merged.end(), next, idle.end());
  return merged;
}

MonitorAnswer dispatch(const Subject& subject, const Timeline& timeline) {
  switch (subject.query().container) {
    case Container::kSet:
      return monitor_set(subject, timeline);
    case Container::kGrowOnlySet:
      return monitor_grow_only_set(subject, timeline);
    case Container::kRegister:
      return monitor_register(subject, timeline);
    case Container::kCounter:
      return monitor_counter(subject, timeline);
    default:
      return monitor_collection(subject, timeline);
  }
}

MonitorAnswer decide_on(const Subject& subject, const Timeline& timeline) {
  MonitorAnswer answer = dispatch(subject, timeline);
  if (answer.verdict != Verdict::kLinearizable) return answer;
  if (!subject.query().wants_witness) return accept({});
  return accept(with_idle(std::move(answer.witness), subject, timeline));
}

MonitorAnswer decide(const Subject& subject) {
  const MonitorQuery& query = subject.query();
  if (query.container == Container::kRegister && !has_distinct_writes(subject)) {
    return not_applicable();
  }
  if (query.container == Container::kSet && !query.wants_witness && is_plainly_legal_set(subject)) {
    return accept({});
  }
  const std::optional<Timing> timing = Timing::of(subject);
  if (!timing) return not_applicable();
  if (timing->ties.empty()) return decide_on(subject, timing->without_ties);

  // More order than the history has can only accept, and less can only reject.
  MonitorAnswer strict = decide_on(subject, timing->with_ties());
  if (strict.verdict != Verdict::kNotLinearizable || timing->is_interval_order(subject)) {
    return strict;
  }
  MonitorAnswer loose = dispatch(subject, timing->without_ties);
  return loose.verdict == Verdict::kNotLinearizable ? loose : not_applicable();
}

}  // namespace
}  // namespace monitors

MonitorAnswer run_monitor(const History& history, const MonitorQuery& query) {
  if (!history.edges.empty() || history.operations.size() > monitors::kMostOperations) return {};
  const monitors::Subject subject(history, query);
  if (subject.size() > query.max_memory / monitors::bytes_per_operation(query)) return {};
  monitors::current_deadline = query.deadline;
  MonitorAnswer answer;
  try {
    answer = monitors::decide(subject);
  } catch (const monitors::OutOfTime&) {
    return {};
  }
  std::vector<std::uint32_t>& culprits = answer.culprits;
  std::ranges::sort(culprits);
  culprits.erase(std::unique(culprits.begin(), culprits.end()), culprits.end());
  for (std::uint32_t& at : culprits) at = subject.index_in_history(at);
  for (std::uint32_t& at : answer.witness) at = subject.index_in_history(at);
  return answer;
}

}  // namespace linsift::checker
