// A short cut for sets. A key that is inserted once is present for one stretch of time, and four
// stamps say all that matters about that stretch. So nothing needs sorting.
#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "monitors/containers.h"
#include "monitors/large_vector.h"
#include "monitors/value_ids.h"

namespace linsift::checker::monitors {
namespace {

// Keys come in any order, so a batch is decoded, and its summaries fetched, before any is used.
constexpr Index kBatch = 64;
constexpr std::int64_t kNever = INT64_MAX;

struct alignas(32) Stretch {
  std::int64_t insert_call = kNever;
  std::int64_t begun_by = kNever;        // The first return of those that need the key present.
  std::int64_t lasts_until = INT64_MIN;  // The last call of those.
  std::int64_t over_by = kNever;         // The first return of those known to come after.
};

enum Flips : std::uint8_t { kNeither = 0, kInserted = 1, kErased = 2 };

// What an operation says of its key. The kinds come in no order that a processor can predict, so
// they are told apart by masks and not by branches.
struct Evidence {
  std::int64_t present = 0;  // All ones or all zeros, like the next two.
  std::int64_t inserts = 0;
  std::int64_t erases = 0;
  Flips flip = kNeither;
};
constexpr Evidence kAbsent;
constexpr Evidence kPresent = {.present = -1};
// For insert, erase and contains, each with false and with true.
constexpr std::array<std::array<Evidence, 2>, 3> kEvidence = {{
    {kPresent, {.present = -1, .inserts = -1, .flip = kInserted}},
    {kAbsent, {.present = -1, .erases = -1, .flip = kErased}},
    {kAbsent, kPresent},
}};

std::int64_t pick(std::int64_t mask, std::int64_t if_set, std::int64_t otherwise) {
  return (if_set & mask) | (otherwise & ~mask);
}

class SetSummary {
 public:
  explicit SetSummary(const Subject& subject)
      : subject_(subject),
        keys_(subject.size()),
        stretches_(with_capacity<Stretch>(subject.size())) {}

  bool run() {
    std::array<Index, kBatch> keys{};
    for (Index first = 0; first < subject_.size(); first += kBatch) {
      const Index count = std::min(kBatch, subject_.size() - first);
      for (Index i = 0; i < count; ++i) {
        subject_.prefetch_after(first + i);
        if (!is_plain(subject_[first + i])) return false;
        keys_.prefetch(subject_[first + i].args[0]);
      }
      for (Index i = 0; i < count; ++i) {
        keys[i] = keys_.intern(subject_[first + i].args[0]);
        __builtin_prefetch(stretches_.data() + keys[i]);
      }
      stretches_.resize(keys_.size());
      flips_.resize(keys_.size());
      for (Index i = 0; i < count; ++i) {
        if (!add(first + i, keys[i])) return false;
      }
    }
    return has_legal_stretches() && has_legal_misses();
  }

 private:
  struct Miss {
    Index operation;
    Index key;
  };

  bool is_plain(const Operation& operation) {
    const Method method = subject_.method(operation);
    return method >= Method::kInsert && method <= Method::kContains && !operation.pending &&
           !operation.unchecked && !operation.blocked && operation.args.size() == 1 &&
           operation.result.kind() == Value::Kind::kBool && operation.call <= operation.ret &&
           operation.ret != kNever && gaps_.follows(operation);
  }

  // False for a key's second insert or erase.
  bool add(Index at, Index key) {
    const Operation& operation = subject_[at];
    if (subject_.is_idle(operation)) return true;
    const int method =
        static_cast<int>(subject_.method(operation)) - static_cast<int>(Method::kInsert);
    const Evidence& says = kEvidence[method][static_cast<std::size_t>(operation.result.as_bool())];
    Stretch& stretch = stretches_[key];
    const std::int64_t late = -static_cast<std::int64_t>(operation.call > stretch.begun_by);
    const std::int64_t after = says.erases | (late & ~says.present);
    stretch.insert_call = pick(says.inserts, operation.call, stretch.insert_call);
    stretch.begun_by = std::min(stretch.begun_by, pick(says.present, operation.ret, kNever));
    stretch.lasts_until =
        std::max(stretch.lasts_until, pick(says.present, operation.call, INT64_MIN));
    stretch.over_by = std::min(stretch.over_by, pick(after, operation.ret, kNever));
    if ((says.present | late) == 0) misses_.push_back({at, key});
    return (std::exchange(flips_[key], flips_[key] | says.flip) & says.flip) == 0;
  }

  bool has_legal_stretches() {
    bool legal = true;
    for (Index key = 0; key < stretches_.size(); ++key) {
      Stretch& stretch = stretches_[key];
      const std::int64_t erased = -static_cast<std::int64_t>((flips_[key] & kErased) != 0);
      stretch.lasts_until = pick(erased, stretch.lasts_until, kNever);
      legal &= stretch.insert_call <= stretch.begun_by && stretch.lasts_until <= stretch.over_by;
    }
    return legal;
  }

  bool has_legal_misses() const {
    return std::ranges::all_of(misses_, [&](const Miss& miss) {
      const Operation& operation = subject_[miss.operation];
      const Stretch& stretch = stretches_[miss.key];
      return operation.call <= stretch.begun_by || operation.ret >= stretch.lasts_until;
    });
  }

  const Subject& subject_;
  ValueIds keys_;
  ThreadGaps gaps_;
  std::vector<Stretch> stretches_;
  std::vector<std::uint8_t> flips_;
  std::vector<Miss> misses_;  // Found the key absent, and may have come before its stretch.
};

}  // namespace

bool is_plainly_legal_set(const Subject& subject) {
  return holds_nothing(subject.query().initial) && SetSummary(subject).run();
}

}  // namespace linsift::checker::monitors
