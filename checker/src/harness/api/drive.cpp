#include "api/drive.h"

#include <utility>

#include "api/contract.h"
#include "explore/explore.h"
#include "explore/symptoms.h"
#include "mutate/mutate.h"
#include "repair/repair.h"
#include "repair/weakest.h"
#include "scenario/judge.h"
#include "stress/stress.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

constexpr std::size_t kMostFailures = 16;

absl::StatusOr<Findings> search(const Definition& definition, const Options& options) {
  return options.mode == Mode::kStress ? stress(definition, options) : explore(definition, options);
}

// A replay runs only its one scenario. In a debugger the process cannot fork any more.
void advise(const Definition& definition, const Options& options, bool cures, Failure& failure) {
  if (options.break_at || interrupted()) return;
  if (cures) failure.cure = cure_of(definition, options, failure);
  if (options.replay.empty()) try_weaker_contracts(definition, options, search, failure);
}

// Searches again and again, each time passing over the failures found before.
absl::Status keep_going(Definition definition, const Options& options, Findings& findings) {
  std::vector<Failure>& further = findings.further_failures.emplace();
  for (Failure* last = findings.failure ? &*findings.failure : nullptr; last != nullptr;
       last = &further.back()) {
    if (further.size() + 1 == kMostFailures) {
      findings.notes.push_back("--keep-going stopped at " + counted(kMostFailures, "failure") +
                               ".");
      break;
    }
    if (last->kind == FailureKind::kNotLinearizable && definition.model) {
      last->explanation = Judge(definition, nullptr).explain(last->shrunk.history);
    }
    definition.known_failures.push_back(symptom_of(*last));
    if (last->trace && last->trace->race.size() == 2) {
      const auto line = [&](std::size_t which) {
        const scheduler::Frames& frames = last->trace->race[which].frames;
        return frames.empty() ? scheduler::SourceLine() : frames[0].source;
      };
      definition.known_races.push_back({line(0), line(1)});
    }
    absl::StatusOr<Findings> next = explore(definition, options);
    if (!next.ok()) return next.status();
    if (!next->failure) {
      findings.notes.push_back((next->status == TestStatus::kPassed
                                    ? "No other failure was found in "
                                    : "The search for other failures was inconclusive: ") +
                               next->summary + ".");
      break;
    }
    advise(definition, options, true, further.emplace_back(*std::move(next->failure)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Findings> drive(const Definition& definition, const Options& given) {
  Options options = given;
  options.checkpoint
      .clear();  // It is of the first search, and not of those that a failure leads to.
  absl::StatusOr<Findings> findings = options.mutate    ? mutate(definition, options)
                                      : options.weakest ? weakest(definition, options)
                                                        : search(definition, given);
  if (!findings.ok()) return findings;
  if (findings->failure && interrupted())
    findings->notes.emplace_back("Shrinking was interrupted.");
  if (findings->failure) advise(definition, options, !options.repair, *findings->failure);
  if (options.repair) {
    absl::StatusOr<OrderAdvice> advice =
        findings->failure ? repair(definition, options, *findings->failure) : OrderAdvice();
    if (!advice.ok()) return advice.status();
    findings->repair = *std::move(advice);
  }
  if (options.keep_going) {
    if (const absl::Status status = keep_going(definition, options, *findings); !status.ok())
      return status;
  }
  return findings;
}

}  // namespace linsift::checker
