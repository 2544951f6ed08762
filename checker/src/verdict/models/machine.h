// Machine: a model at work, as a state and a step. The search and the explanations know nothing
// else of a container. One thread uses it at a time.
//
// To run a model by hand:
//
//   const std::unique_ptr<Machine> machine = specification.machine();
//   State state = machine->start(specification.init());
//   const Call call = machine->bind(code, specification.signatures()[code], args, thread);
//   for (const Outcome& outcome : machine->outcomes(state, call)) ...
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "linsift/value.h"
#include "models/words.h"

namespace linsift::checker {

// A handle, good until Machine::clear(). Equal handles must mean equal states. The converse only
// saves work.
using State = std::uint64_t;

// One operation of a model.
struct Signature {
  bool answers_to(std::string_view spelling) const;

  std::string name;
  std::size_t arity = 0;
  // Whether a null result means "done", as a push's does, and not "empty", as a pop's does.
  bool returns_nothing = false;
  std::vector<std::string> aliases = {};
  // The model itself says when it waits, by giving no outcome. So no answer of it is a failure.
  bool waits = false;
  // A user's model may tell names apart by letter case. See histories::folded_name().
  bool exact_spelling = false;
};

// An operation as a machine sees it.
struct Call {
  // Whether `answer` is an empty or false result.
  bool is_failure(Word answer) const {
    return !waits &&
           (answer == kFalse || answer == kEmptyList || (answer == kNull && !returns_nothing));
  }
  bool accepts(Word answer) const {
    return answer == result || result == kAny ||
           (answer == kDone && (result == kNull || result == kTrue));
  }

  const Value* args = nullptr;  // Borrowed; as many as the signature has.
  Word first = kNull;           // The first two of them.
  Word second = kNull;
  Word result = kAny;
  std::int32_t thread = 0;
  std::uint16_t code = 0;  // An index into Specification::signatures().
  bool returns_nothing = false;
  bool waits = false;
  bool may_fail = false;  // Its result is a failure, which is legal in any state with no effect.
};

struct Outcome {
  Word answer = kNull;
  State next = 0;
};

// When a call may take effect. It is closed.
struct Interval {
  static constexpr std::int64_t kNever = INT64_MAX;

  // If `time` is before the call, the history is illegal, and the search will find that out.
  void require_by(std::int64_t time) {
    required = true;
    ret = std::max(call, std::min(ret, time));
  }

  std::int64_t call = 0;
  std::int64_t ret = kNever;
  bool required = true;  // False for a pending call, whose `ret` is kNever.
};

class Machine {
 public:
  virtual ~Machine() = default;

  // The state that `init` (see Specification::init) describes.
  virtual State start(const Value& init) = 0;

  // Appends what `call` may answer in `state`, and the state after. Nothing is appended if it is
  // not enabled. Outcomes that the call does not accept may be left out. `place` is a hash of the
  // set of completed calls done once this one is: the search compares states only within one place,
  // so a model that cannot hash its states need look for an equal one only there.
  virtual void step(State state, const Call& call, std::uint64_t place,
                    std::vector<Outcome>& out) = 0;

  // For people: "[1, 2]". Empty if the model cannot say.
  virtual std::string describe(State state) = 0;

  // Is told of each call of a history before observes() is asked of any.
  virtual void declare(const Call& /*call*/) {}

  // Whether `call`, with its result, changes no state in which it is legal. False is always safe.
  virtual bool observes(const Call& /*call*/) const { return false; }

  // Whether `call`, with its result, is legal in every state and leads to one and the same. False
  // is always safe.
  virtual bool overwrites(const Call& /*call*/) const { return false; }

  // Whether a step can depend on Call::thread. True is always safe.
  virtual bool sees_threads() const { return true; }

  // In place of start(), straight after clear(): shows the machine a whole history before a search
  // of it. It may narrow intervals, merge arguments that nothing tells apart and, until the next
  // start(), leave out outcomes, so long as a legal order is left if there was one.
  virtual State prepare(const Value& init, std::span<Call> /*calls*/,
                        std::span<Interval> /*intervals*/) {
    return start(init);
  }

  // Advice after prepare(): whether `call` is better tried before `due`, which overlaps it and
  // returns first. If so, a number: the lowest goes first.
  virtual std::optional<std::int64_t> precedence(State /*state*/, const Call& /*call*/,
                                                 const Call& /*due*/) {
    return std::nullopt;
  }

  // Gives up every State and Word, and keeps the memory. A machine that remembers steps from one
  // history to the next may do nothing.
  virtual void clear() { words_.clear(); }

  // Roughly the memory in use, for the budget.
  virtual std::size_t bytes() const { return words_.bytes(); }

  Words& words() { return words_; }
  const Words& words() const { return words_; }

  // A call with any result. `args` must outlive it.
  Call bind(std::size_t code, const Signature& signature, std::span<const Value> args,
            std::int32_t thread) {
    return {.args = args.data(),
            .first = args.empty() ? kNull : words_.encode(args[0]),
            .second = args.size() < 2 ? kNull : words_.encode(args[1]),
            .thread = thread,
            .code = static_cast<std::uint16_t>(code),
            .returns_nothing = signature.returns_nothing,
            .waits = signature.waits};
  }

  // The outcomes that `call` accepts, Call::may_fail included. Good until the next use of the
  // machine.
  std::span<const Outcome> outcomes(State state, const Call& call, std::uint64_t place = 0) {
    outcomes_.clear();
    step(state, call, place, outcomes_);
    std::erase_if(outcomes_, [&](const Outcome& each) { return !call.accepts(each.answer); });
    if (call.may_fail) outcomes_.push_back({call.result, state});
    return outcomes_;
  }

  // Whether a blocking `call`, with any result, would go ahead: it has an answer other than empty
  // or false.
  bool enables(State state, Call call) {
    call.result = kAny;
    call.may_fail = false;
    return std::ranges::any_of(outcomes(state, call),
                               [&](const Outcome& each) { return !call.is_failure(each.answer); });
  }

 private:
  Words words_;
  std::vector<Outcome> outcomes_;
};

}  // namespace linsift::checker
