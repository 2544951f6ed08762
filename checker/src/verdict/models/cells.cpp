// The models whose state is one word: a register, a counter, a mutex, and one key of a set or a
// map.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "models/built_in.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

class Cell : public Machine {
 public:
  bool sees_threads() const final { return false; }
};

class Register final : public Cell {
 public:
  enum Code : std::uint8_t { kRead, kWrite, kCas };

  State start(const Value& init) override { return words().encode(init); }

  // Values that nothing reads or expects become one, and so do the pending writes of them. A
  // pending write that alone can explain a read must take effect before that returns.
  State prepare(const Value& init, std::span<Call> calls, std::span<Interval> intervals) override {
    const State first = start(init);
    if (std::ranges::all_of(intervals, &Interval::required)) return first;
    struct Use {
      std::optional<std::int64_t> first_read;
      std::size_t stores = 0;
    };
    absl::flat_hash_map<Word, Use> seen;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Call& call = calls[i];
      if (call.code == kWrite) continue;
      Use& use = seen[call.code == kRead ? call.result : call.first];
      if (call.may_fail || (call.code == kCas && call.result != kTrue)) continue;
      use.first_read = std::min(use.first_read.value_or(Interval::kNever), intervals[i].ret);
    }
    Word unseen = kAny;
    for (Call& call : calls) {
      if (call.code == kRead) continue;
      Word& stored = call.code == kWrite ? call.first : call.second;
      if (const auto use = seen.find(stored); use != seen.end()) {
        ++use->second.stores;
      } else {
        if (unseen == kAny) unseen = stored;
        stored = unseen;
      }
    }
    for (std::size_t i = 0; i < calls.size(); ++i) {
      if (intervals[i].required || calls[i].code != kWrite || calls[i].first == first) continue;
      const Use use = seen[calls[i].first];
      if (use.stores == 1 && use.first_read) intervals[i].require_by(*use.first_read);
    }
    return first;
  }

  void step(State state, const Call& call, std::uint64_t, std::vector<Outcome>& out) override {
    if (call.code == kRead) return out.push_back({state, state});
    if (call.code == kWrite) return out.push_back({kDone, call.first});
    out.push_back({word_of(state == call.first), state == call.first ? call.second : state});
  }

  std::string describe(State state) override { return to_string(words().decode(state)); }
  bool observes(const Call& call) const override {
    return call.code == kRead || call.result == kFalse ||
           (call.code == kCas && call.first == call.second);
  }
  bool overwrites(const Call& call) const override {
    return call.code == kWrite && call.accepts(kDone);
  }
};

// It wraps around, as std::atomic does.
class Counter final : public Cell {
 public:
  enum Code : std::uint8_t { kAdd, kGet };

  State start(const Value& init) override { return init.is_null() ? 0 : init.as_integer(); }
  void step(State state, const Call& call, std::uint64_t, std::vector<Outcome>& out) override {
    out.push_back({words().encode(state), state + (observes(call) ? 0 : call.args->as_integer())});
  }
  std::string describe(State state) override { return to_string(Value(state)); }
  bool observes(const Call& call) const override { return call.code == kGet; }
};

class CounterSpecification final : public SpecificationOf<Counter> {
 public:
  using SpecificationOf::SpecificationOf;
  absl::Status admit(std::size_t, std::span<const Value> args) const override {
    if (args.empty() || args[0].kind() == Value::Kind::kInteger) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("add takes an integer, not ", histories::abbreviated(to_string(args[0]))));
  }
};

// Whether a mutex is held, or a key is in a set. The two differ in what success returns.
template <Word kSuccess>
class Flag final : public Cell {
 public:
  enum Code : std::uint8_t { kRaise, kLower, kTest };

  State start(const Value& init) override { return init == Value(true) ? 1 : 0; }
  void step(State state, const Call& call, std::uint64_t, std::vector<Outcome>& out) override {
    if (call.code == kTest) return out.push_back({word_of(state != 0), state});
    const State next = call.code == kRaise ? 1 : 0;
    out.push_back({next == state ? kFalse : kSuccess, next});
  }
  std::string describe(State state) override {
    if (kSuccess == kDone) return state != 0 ? "held" : "free";
    return state != 0 ? "present" : "absent";
  }
  bool observes(const Call& call) const override {
    return call.code == kTest || call.result == kFalse;
  }
  bool overwrites(const Call& call) const override {
    return call.code != kTest && call.result == kAny;
  }
};

class Entry final : public Cell {
 public:
  enum Code : std::uint8_t { kPut, kInsert, kGet, kErase, kContains };
  static constexpr State kAbsent = kAny;

  State start(const Value& init) override {
    return init.is_null() ? kAbsent : words().encode(init.as_list()[0]);
  }
  void step(State state, const Call& call, std::uint64_t, std::vector<Outcome>& out) override {
    const bool present = state != kAbsent;
    switch (call.code) {
      case kPut:
        return out.push_back({kDone, call.first});
      case kInsert:
        return out.push_back({word_of(!present), present ? state : call.first});
      case kGet:
        return out.push_back({present ? state : kNull, state});
      default:
        return out.push_back({word_of(present), call.code == kErase ? kAbsent : state});
    }
  }
  std::string describe(State state) override {
    return state == kAbsent ? "absent" : to_string(words().decode(state));
  }
  bool observes(const Call& call) const override {
    return call.code == kGet || call.code == kContains || call.result == kFalse;
  }
  bool overwrites(const Call& call) const override {
    return call.code == kPut ? call.accepts(kDone) : call.code == kErase && call.result == kAny;
  }
};

using Signatures = std::vector<Signature>;

}  // namespace

SpecificationPtr make_register(Value init) {
  return std::make_shared<SpecificationOf<Register>>(
      Signatures{{"read"}, {"write", 1, true}, {"cas", 2}}, Identity{Family::kRegister},
      std::move(init));
}

SpecificationPtr make_counter(Value init) {
  return std::make_shared<CounterSpecification>(Signatures{{"add", 1}, {"get", 0, false, {"read"}}},
                                                Identity{Family::kCounter}, std::move(init));
}

SpecificationPtr make_mutex(Value init) {
  return std::make_shared<SpecificationOf<Flag<kDone>>>(
      Signatures{{"acquire", 0, true}, {"release", 0, true}}, Identity{Family::kMutex},
      std::move(init));
}

SpecificationPtr make_member() {
  return std::make_shared<SpecificationOf<Flag<kTrue>>>(
      Signatures{{"insert"}, {"erase"}, {"contains"}});
}

SpecificationPtr make_entry() {
  return std::make_shared<SpecificationOf<Entry>>(
      Signatures{{"put", 1, true}, {"insert", 1}, {"get"}, {"erase"}, {"contains"}});
}

}  // namespace linsift::checker
