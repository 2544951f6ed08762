// The register monitor, for distinct stored values. A write, the compare-and-sets that follow from
// it and the reads of their values form a block that nothing else can come into. If any order of
// the blocks is legal, the order of their zones is (Gibbons and Korach, "Testing shared memories").
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "monitors/containers.h"
#include "monitors/sorted_order.h"
#include "monitors/value_ids.h"

namespace linsift::checker::monitors {
namespace {

// One value's time in the register. Version 0 is the first value.
struct Version {
  Index writer = kNone;
  Index previous = kNone;  // What its compare-and-set replaced.
  Index next = kNone;
  Index needed_by = kNone;  // An operation that shows that it was stored.
  Index rank = kNone;
  Time first_ret = UINT32_MAX;
  Time last_call = 0;
};

// The value that an operation stores, or may have; null if it stores none.
const Value* stored_by(const Subject& subject, const Operation& operation) {
  const Method method = subject.method(operation);
  const bool stores =
      method == Method::kWrite ||
      (method == Method::kCas && (operation.pending || operation.result != Value(false)));
  return stores && !subject.is_idle(operation) ? &operation.args.span().back() : nullptr;
}

class RegisterMonitor {
 public:
  RegisterMonitor(const Subject& subject, const Timeline& timeline)
      : subject_(subject), timeline_(timeline), ids_(subject.size()) {
    version_of(subject.query().initial);
  }

  MonitorAnswer run() {
    bool has_failed_cas = false;
    for (Index at = 0; at < subject_.size(); ++at) {
      const Operation& operation = subject_[at];
      if (subject_.is_idle(operation)) continue;
      const Method method = subject_.method(operation);
      if (operation.unchecked && (method == Method::kCas || operation.may_fail)) {
        return not_applicable();
      }
      if (method == Method::kRead) {
        add_member(at, version_of(operation.result));
      } else if (const Value* value = stored_by(subject_, operation)) {
        const bool is_cas = method == Method::kCas;
        if (!is_done(operation) || (is_cas && !operation.pending && operation.result.is_null())) {
          return reject({at});
        }
        add_writer(at, *value, is_cas ? version_of(operation.args[0]) : kNone);
      } else {
        has_failed_cas = true;
      }
    }
    if (std::vector<Index> culprits = link(); !culprits.empty()) return reject(std::move(culprits));
    rank_versions();
    MonitorAnswer answer = judge();
    // Leaving out a failed compare-and-set can hide a fault, but cannot make one.
    const bool accepted = answer.verdict == MonitorAnswer::Verdict::kLinearizable;
    return accepted && has_failed_cas ? not_applicable() : answer;
  }

 private:
  struct Member {
    Index operation;
    Index version;
  };

  Index version_of(const Value& value) {
    const Index id = ids_.intern(value);
    versions_.resize(ids_.size());
    return id;
  }

  void add_member(Index at, Index id) {
    members_.push_back({at, id});
    Version& version = versions_[id];
    version.needed_by = at;
    version.first_ret = std::min(version.first_ret, timeline_.windows[at].ret);
    version.last_call = std::max(version.last_call, timeline_.windows[at].call);
  }

  void add_writer(Index at, const Value& value, Index previous) {
    const Index id = version_of(value);
    versions_[id].writer = at;
    versions_[id].previous = previous;
    if (!subject_[at].pending) add_member(at, id);
  }

  // Chains the versions that were certainly stored. A pending writer of any other is left out.
  // Returns the culprits if one has no writer, or two successors.
  std::vector<Index> link() {
    std::vector<Index> needed;
    for (Index id = 1; id < versions_.size(); ++id) {
      if (versions_[id].needed_by != kNone) needed.push_back(id);
    }
    while (!needed.empty()) {
      const Index id = needed.back();
      needed.pop_back();
      const Version& version = versions_[id];
      if (version.writer == kNone) return {version.needed_by};
      if (subject_[version.writer].pending) add_member(version.writer, id);
      if (version.previous == kNone) continue;
      Version& previous = versions_[version.previous];
      if (previous.next != kNone) return {version.writer, versions_[previous.next].writer};
      previous.next = id;
      if (previous.needed_by == kNone && version.previous != 0) {
        previous.needed_by = version.writer;
        needed.push_back(version.previous);
      }
    }
    return {};
  }

  void rank_versions() {
    struct Block {
      std::int64_t zone;
      Index head;
    };
    std::vector<Block> blocks = {{-1, 0}};
    for (Index head = 1; head < versions_.size(); ++head) {
      if (versions_[head].needed_by == kNone || versions_[head].previous != kNone) continue;
      Time first_ret = UINT32_MAX;
      Time last_call = 0;
      for (Index id = head; id != kNone; id = versions_[id].next) {
        first_ret = std::min(first_ret, versions_[id].first_ret);
        last_call = std::max(last_call, versions_[id].last_call);
      }
      // A block that fits in one time goes at the first such, before one that only begins then.
      blocks.push_back({first_ret < last_call ? 2 * first_ret + 1 : 2 * last_call, head});
    }
    sort_by_key(blocks, [](const Block& block) { return block.zone; });
    Index rank = 0;
    for (const Block& block : blocks) {
      for (Index id = block.head; id != kNone; id = versions_[id].next) versions_[id].rank = rank++;
    }
  }

  MonitorAnswer judge() {
    for (const Member& member : members_) {
      // Compare-and-sets in a ring, which no write leads into.
      if (versions_[member.version].rank == kNone) return reject({member.operation});
    }
    sort_by_key(members_, [&](const Member& member) {
      const Version& version = versions_[member.version];
      const bool writes = version.writer == member.operation;
      return key_of_pair(version.rank, writes ? 0 : timeline_.windows[member.operation].call + 1);
    });
    std::vector<Index> order;
    order.reserve(members_.size());
    for (const Member& member : members_) order.push_back(member.operation);
    return judge_order(std::move(order), timeline_);
  }

  const Subject& subject_;
  const Timeline& timeline_;
  ValueIds ids_;
  std::vector<Version> versions_;
  std::vector<Member> members_;
};

}  // namespace

bool has_distinct_writes(const Subject& subject) {
  ValueIds stored(subject.size());
  stored.intern(subject.query().initial);
  for (Index at = 0; at < subject.size(); ++at) {
    if (!subject.is_understood(subject[at])) return false;
    const Value* value = stored_by(subject, subject[at]);
    const Index known = stored.size();
    if (value != nullptr && stored.intern(*value) < known) return false;
  }
  return true;
}

MonitorAnswer monitor_register(const Subject& subject, const Timeline& timeline) {
  return RegisterMonitor(subject, timeline).run();
}

}  // namespace linsift::checker::monitors
