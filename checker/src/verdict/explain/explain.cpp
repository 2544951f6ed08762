// Puts an explanation together: the fault, its culprit, an excerpt and the legal order before it.
#include "explain/explain.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "decide/codebook.h"
#include "decide/split.h"
#include "explain/answers.h"
#include "explain/excerpt.h"
#include "explain/locate.h"
#include "explain/probe.h"
#include "explain/sentence.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

constexpr std::size_t kMostMoves = 1000;
constexpr std::size_t kLongestState = 200;
constexpr std::size_t kMostPossible = 8;
constexpr std::size_t kMostTries = 48;
// For each operation: the copies of a history that explaining it holds at once, and those with a
// search of one.
constexpr std::size_t kBytesOfCopies = 340;
constexpr std::size_t kBytesPerOperation = 480;
// An explanation must not take much longer than a verdict. Each of its few stages gets these steps.
constexpr std::uint64_t kLeastStageSteps = 2'000'000;
constexpr std::uint64_t kStageStepsPerOperation = 100;

Budget budget_for(const History& history, const Settings& settings) {
  return budget_of(settings).share(kLeastStageSteps +
                                   kStageStepsPerOperation * history.operations.size());
}

// Runs the operations of `order`, one after another, to learn the states between them.
class Replayer {
 public:
  // If `subject` is given and keys can be told apart, only its key is followed. If `to_the_end`,
  // blocked operations count.
  Replayer(const Part& whole, std::span<const std::uint32_t> order,
           std::optional<std::uint32_t> subject, bool to_the_end, Budget budget)
      : slice_(line_up(whole, order, subject, to_the_end)), solver_(slice_.part().specification) {
    solver_.solve(slice_.part(), {.wants_witness = true}, budget, decision_);
  }

  void fill_prefix(Explanation& explanation) {
    if (decision_.verdict != Verdict::kLinearizable) return;
    const std::vector<std::uint32_t>& moves = decision_.witness;
    explanation.moves_left_out = moves.size() - std::min(moves.size(), kMostMoves);
    explanation.state_before_prefix = describe(explanation.moves_left_out);
    for (std::size_t i = explanation.moves_left_out; i < moves.size(); ++i) {
      explanation.prefix.push_back({slice_.sources()[moves[i]], describe(i + 1)});
    }
  }

  // What an operation of `whole` could answer in each of the last few states.
  std::vector<Value> answers(const Part& whole, std::uint32_t index, bool must_go_ahead) {
    std::vector<Value> answers;
    if (decision_.verdict != Verdict::kLinearizable) return answers;
    const Specification& specification = slice_.part().specification;
    const Signature& signature = specification.signatures()[whole.codes[index]];
    Machine& machine = solver_.machine();
    const Call call = machine.bind(whole.codes[index], signature,
                                   whole.args(index).last(signature.arity), whole[index].thread);
    const std::span<const State> states = solver_.states();
    for (const State state : states.last(must_go_ahead ? 1 : std::min(states.size(), kMostTries))) {
      for (const Outcome& outcome : machine.outcomes(state, call)) {
        if (must_go_ahead && call.is_failure(outcome.answer)) continue;
        answers.push_back(outcome.answer == kDone && !whole[index].result.is_null()
                              ? Value(true)
                              : machine.words().decode(outcome.answer));
      }
    }
    std::ranges::reverse(answers);
    return answers;
  }

 private:
  static Slice line_up(const Part& whole, std::span<const std::uint32_t> order,
                       std::optional<std::uint32_t> subject, bool to_the_end) {
    constexpr std::int64_t kAbsent = -1;
    std::vector<std::int64_t> turns(whole.size(), kAbsent);
    for (std::size_t turn = 0; turn < order.size(); ++turn) turns[order[turn]] = turn;
    Split split;
    const bool by_key = subject && splits_by_key(whole);
    if (by_key) split.divide(whole);
    const Slice part(by_key ? split.part(whole, split.part_of(*subject)) : whole);
    // What was still open when the order ended may have had any result.
    std::int64_t end = Interval::kNever;
    if (subject && !whole[*subject].pending) end = whole[*subject].ret - 1;
    return part.filtered([&](std::uint32_t position, Operation& operation) {
      if (operation.blocked) {
        operation.call = static_cast<std::int64_t>(order.size());
        return to_the_end;
      }
      if (operation.pending || operation.ret > end) operation.unchecked = true;
      operation.pending = false;
      operation.call = operation.ret = turns[part.sources()[position]];
      return operation.call != kAbsent;
    });
  }

  std::string describe(std::size_t count) {
    return histories::abbreviated(solver_.machine().describe(solver_.states()[count]),
                                  kLongestState);
  }

  Slice slice_;
  Solver solver_;
  Decision decision_;
};

// Of the operations that return at the fault's time, the last whose result alone is to blame.
std::optional<std::uint32_t> culprit_of(Slice& slice, const Slice& excerpt, std::int64_t time,
                                        Probe& probe) {
  std::vector<std::uint32_t> tied;
  for (std::uint32_t i = 0; i < slice.size(); ++i) {
    if (!slice[i].pending && slice[i].ret == time) tied.push_back(i);
  }
  std::ranges::reverse(tied);
  std::stable_partition(tied.begin(), tied.end(), [&](std::uint32_t i) {
    return excerpt.find(slice.sources()[i]).has_value();
  });
  for (std::size_t i = 0; tied.size() > 1 && i < std::min(tied.size(), kMostTries); ++i) {
    const bool was_unchecked = std::exchange(slice[tied[i]].unchecked, true);
    const bool mends = probe(slice) == Verdict::kLinearizable;
    slice[tied[i]].unchecked = was_unchecked;
    if (mends) return tied[i];
  }
  return tied.empty() ? std::nullopt : std::optional(tied[0]);
}

// For a slice with too many orders to try: `guesses`, and the values in play last.
std::vector<Value> likely_answers(const Slice& slice, std::uint32_t culprit,
                                  std::vector<Value> guesses) {
  for (std::size_t i = slice.size(); i-- > slice.size() - std::min(slice.size(), kMostTries);) {
    if (slice[i].args.size() > 0) guesses.push_back(slice[i].args.span().back());
  }
  const Part part = slice.part();
  const bool returns_nothing = part.specification.signatures()[part.codes[culprit]].returns_nothing;
  if (!returns_nothing) guesses.insert(guesses.begin(), {Value(), Value(false), Value(true)});
  return guesses;
}

// Finds the results of the culprit that make the slice legal.
void find_possible(Slice& slice, std::uint32_t culprit, std::vector<Value> guesses, Probe& probe,
                   Explanation& explanation) {
  const std::optional<std::vector<Value>> answers = all_answers(slice, culprit);
  // One that may fail could also have failed.
  bool full = !std::exchange(slice[culprit].may_fail, false) && answers;
  std::set<Value> tried = {slice[culprit].result};
  std::vector<Value>& possible = explanation.possible;
  // Each try checks the whole slice.
  const std::size_t tries = slice.size() > 100'000 ? kMostPossible : kMostTries;
  for (const Value& guess :
       answers ? *answers : likely_answers(slice, culprit, std::move(guesses))) {
    if (!tried.insert(guess).second) continue;
    if (possible.size() == kMostPossible || probe.spent() || tried.size() > tries) {
      full = false;
      break;
    }
    slice[culprit].result = guess;
    const Verdict verdict = probe(slice);
    if (verdict == Verdict::kLinearizable) possible.push_back(guess);
    full &= verdict != Verdict::kUnknown;
  }
  std::ranges::sort(possible);
  explanation.possible_is_full = full;
}

void blame_blocked(const Part& whole, const Fault& fault, const Budget& budget,
                   Explanation& explanation) {
  for (const std::uint32_t source : fault.slice.sources()) {
    if (!whole[source].blocked) continue;
    Replayer replayer(whole, fault.witness, source, false, budget);
    explanation.possible = replayer.answers(whole, source, true);
    if (explanation.possible.empty()) continue;
    std::ranges::sort(explanation.possible);
    explanation.possible.resize(std::min(explanation.possible.size(), kMostPossible));
    explanation.culprit = source;
    return replayer.fill_prefix(explanation);
  }
}

}  // namespace

Explanation explain(const AnyModel& model, const History& history, const Decision& decision,
                    const Settings& settings) {
  Explanation explanation;
  Codebook codebook(model.specification());
  if (!codebook.read(history).ok()) return explanation;
  const Part whole = codebook.part(history);
  Budget budget = budget_for(history, settings);

  if (!budget.allows(whole.size() * kBytesPerOperation)) {
    explanation.sentence = budget.spent == Budget::Limit::kMemory
                               ? "no order of the operations is legal; saying why needs more memory"
                               : "no order of the operations is legal; saying why needs more time";
    return explanation;
  }
  budget.max_memory -= whole.size() * kBytesOfCopies;

  const Fault fault = locate(model, Slice(whole), decision.suspects, budget);
  Probe probe(fault.slice.part().specification, budget);
  const Slice excerpt = excerpt_of(fault, decision.suspects, probe);
  explanation.deadlock = fault.deadlock;
  explanation.excerpt = excerpt.history();
  if (excerpt.part().specification.identity().family == Family::kCounter &&
      excerpt.part().init != cell_of(whole.specification).init()) {
    explanation.excerpt_init = excerpt.part().init;
  }
  explanation.excerpt_sources = excerpt.sources();
  for (std::size_t i = 0; i < excerpt.size(); ++i) {
    explanation.excerpt.operations[i].args = history.operations[excerpt.sources()[i]].args;
  }

  if (fault.deadlock) {
    blame_blocked(whole, fault, budget, explanation);
  } else if (fault.is_first && fault.time && budget.allows(0)) {
    Slice slice = fault.slice.until(*fault.time);
    if (const std::optional<std::uint32_t> culprit =
            culprit_of(slice, excerpt, *fault.time, probe)) {
      const std::uint32_t source = slice.sources()[*culprit];
      explanation.culprit = source;
      Replayer replayer(whole, fault.witness, source, false, budget);
      replayer.fill_prefix(explanation);
      find_possible(slice, *culprit, replayer.answers(whole, source, false), probe, explanation);
    }
  }
  if (explanation.culprit && splits_by_key(whole)) {
    const std::span<const Value> args = whole.args(*explanation.culprit);
    const Signature& in_cell =
        cell_of(whole.specification).signatures()[whole.codes[*explanation.culprit]];
    explanation.key = histories::abbreviated(
        absl::StrJoin(args.first(args.size() - in_cell.arity), ", ", absl::StreamFormatter()));
  }
  explanation.sentence = sentence_for(history, excerpt, explanation);
  return explanation;
}

Explanation narrate(const AnyModel& model, const History& history, const Decision& decision,
                    const Settings& settings) {
  Budget budget = budget_for(history, settings);
  Explanation explanation;
  if (!budget.allows(history.operations.size() * kBytesPerOperation)) return explanation;
  Codebook codebook(model.specification());
  if (!codebook.read(history).ok()) return explanation;
  Replayer(codebook.part(history), decision.witness, std::nullopt, true, budget)
      .fill_prefix(explanation);
  return explanation;
}

}  // namespace linsift::checker
