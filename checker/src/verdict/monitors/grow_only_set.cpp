// The monitor of a grow-only set whose items are each added once. The reads must come in the order
// of their sizes, and an add just before the first that lists its item: there is one order to try.
#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "monitors/containers.h"
#include "monitors/sorted_order.h"

namespace linsift::checker::monitors {

MonitorAnswer monitor_grow_only_set(const Subject& subject, const Timeline& timeline) {
  if (!holds_nothing(subject.query().initial)) return not_applicable();
  struct Member {
    Index add = kNone;
    Index last_read = kNone;  // Of those so far that list it.
  };
  absl::flat_hash_map<Value, Member> members;
  std::vector<Index> reads;
  for (Index at = 0; at < subject.size(); ++at) {
    const Operation& operation = subject[at];
    if (subject.method(operation) == Method::kAdd) {
      if (operation.may_fail || !is_done(operation)) return not_applicable();
      if (!members.try_emplace(operation.args[0], Member{at}).second) return not_applicable();
    } else if (!subject.is_idle(operation)) {
      if (operation.result.kind() != Value::Kind::kList) return reject({at});
      reads.push_back(at);
    }
  }
  const auto call = [&](Index at) { return timeline.windows[at].call; };
  sort_by_key(reads, call);
  sort_by_key(reads, [&](Index at) { return std::ssize(subject[at].result.as_list()); });

  std::vector<Index> order;
  std::vector<Index> adds;
  std::size_t size = 0;
  const auto place_adds = [&] {
    std::ranges::sort(adds, {}, [&](Index at) { return std::pair(call(at), at); });
    order.insert(order.end(), adds.begin(), adds.end());
    size += adds.size();
    adds.clear();
  };
  for (const Index read : reads) {
    const std::span<const Value> items = subject[read].result.as_list();
    for (const Value& item : items) {
      const auto found = members.find(item);
      if (found == members.end() || found->second.last_read == read) return reject({read});
      if (std::exchange(found->second.last_read, read) == kNone) adds.push_back(found->second.add);
    }
    place_adds();
    if (size != items.size()) return reject({read});
    order.push_back(read);
  }
  for (const auto& [item, member] : members) {
    if (member.last_read == kNone && !subject[member.add].pending) adds.push_back(member.add);
  }
  place_adds();
  return judge_order(std::move(order), timeline);
}

}  // namespace linsift::checker::monitors
