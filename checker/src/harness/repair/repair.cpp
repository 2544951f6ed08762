// A candidate comes from the failures known so far. The whole test either confirms it, or gives one
// more failure to cure.
#include "repair/repair.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "explore/explore.h"
#include "output/save.h"
#include "repair/cure.h"
#include "repair/patch.h"
#include "scenario/notation.h"
#include "schedule/schedule_file.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

using Advised = OrderAdvice::Outcome;

// The work of one search of a candidate: a hundredth, and a twentieth, of a default run's.
constexpr std::uint64_t kCureEffort = 800'000;
constexpr std::uint64_t kRepairEffort = 4'000'000;
constexpr int kMostRuns = 32;

void add_failure(Cure& cure, const Evidence& evidence) {
  const absl::StatusOr<scheduler::ScheduleFile> file = scheduler::parse_schedule(evidence.schedule);
  if (file.ok()) cure.failures.push_back({evidence.scenario, file->schedule});
}

OrderAdvice advice_of(const Definition& definition, const Cure& cure) {
  if (cure.outcome == Cure::Outcome::kFound) {
    return {.outcome = Advised::kConfirmed, .changes = cure.changes, .fence = cure.fence};
  }
  if (cure.outcome == Cure::Outcome::kUndecided) return {};
  OrderAdvice advice{cure.reordered ? Advised::kBeyondReach : Advised::kAlgorithm};
  if (cure.failures.size() > 1) {
    const std::string scenario = to_text(definition, cure.failures.back().scenario);
    advice.detail = absl::StrCat("as ", std::string(name_of(cure.kind)),
                                 scenario.empty() ? "" : " in `" + scenario + "`");
  }
  return advice;
}

bool seek(const Definition& definition, const Options& options, std::uint64_t effort, Cure& cure) {
  if (!cure.failures.empty()) seek_cure({definition, options, {}}, effort, cure);
  return cure.outcome == Cure::Outcome::kFound;
}

}  // namespace

std::optional<OrderAdvice> cure_of(const Definition& definition, const Options& options,
                                   const Failure& failure) {
  const bool reordered =
      failure.trace && std::ranges::any_of(failure.trace->events, &scheduler::Event::missed);
  if (failure.kind != FailureKind::kDataRace && !reordered) return std::nullopt;
  Cure cure;
  add_failure(cure, failure.shrunk);
  // A mutant's cure is plain to see.
  if (cure.failures.empty() || cure.failures[0].schedule.settings.is_mutated()) return std::nullopt;
  seek(definition, options, kCureEffort, cure);
  if (cure.outcome == Cure::Outcome::kUndecided) return std::nullopt;
  return advice_of(definition, cure);
}

absl::StatusOr<OrderAdvice> repair(const Definition& definition, const Options& options,
                                   const Failure& failure) {
  Cure cure;
  add_failure(cure, failure.shrunk);
  for (int run = 0; run < kMostRuns && seek(definition, options, kRepairEffort, cure); ++run) {
    const absl::StatusOr<Findings> findings =
        explore_mutant(definition, options, cure.changes, cure.fence);
    if (!findings.ok()) return findings.status();
    if (findings->failure) {
      add_failure(cure, findings->failure->shrunk);
      cure.outcome = Cure::Outcome::kUndecided;
      continue;
    }
    OrderAdvice advice = advice_of(definition, cure);
    if (findings->status != TestStatus::kPassed) advice.outcome = Advised::kUnconfirmed;
    advice.detail = findings->summary;
    if (!scheduler::engine()->detects_races()) {
      advice.detail += "; this build sees no data race, so try the races build too";
    }
    save_patch(definition, options, "repair", advice);
    return advice;
  }
  OrderAdvice advice = advice_of(definition, cure);
  if (advice.outcome == Advised::kUndecided) {
    advice.detail = interrupted()
                        ? "the search was interrupted"
                        : "the search gave up after " + counted(cure.failures.size(), "failure");
  } else if (cure.space.sites.empty() && failure.trace && failure.trace->lines_missing) {
    advice = {.detail = "without -g, no atomic operation can be found"};
  }
  return advice;
}

void save_patch(const Definition& definition, const Options& options, const char* purpose,
                OrderAdvice& advice) {
  Patch patch = patch_for(advice.changes);
  advice.by_hand = std::move(patch.by_hand);
  if (patch.text.empty()) return;
  const absl::StatusOr<std::string> path =
      save_file(options.out, definition.name + "-" + purpose, patch.text, ".patch", patch.text);
  if (path.ok()) {
    advice.patch = *path;
    advice.patch_root = patch.root;
  } else {
    advice.save_error = std::string(path.status().message());
  }
}

}  // namespace linsift::checker
