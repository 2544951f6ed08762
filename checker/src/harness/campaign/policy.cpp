#include "campaign/policy.h"

#include <algorithm>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

using scheduler::Effect;
using scheduler::OnFailure;

constexpr std::size_t kLongestSubjects = 120;  // In bytes. Further ones are only counted.

// In the order of the table, with no bare hit of a limit that has subjects.
void normalize(LimitHits& hits) {
  std::ranges::sort(hits, {}, [](const LimitHit& hit) {
    return std::tuple<std::size_t, bool, const std::string&>(hit.limit.index(), hit.subject.empty(),
                                                             hit.subject);
  });
  const auto repeats = [](const LimitHit& a, const LimitHit& b) {
    return a.limit == b.limit && (b.subject.empty() || a.subject == b.subject);
  };
  hits.erase(std::unique(hits.begin(), hits.end(), repeats), hits.end());
}

// A phrase for each limit of the hits that are `wanted`.
template <class Wanted>
std::vector<std::string> phrases(const LimitHits& hits, const Options& options, Wanted wanted) {
  std::vector<std::string> result;
  for (const scheduler::LimitRow& row : scheduler::kLimits) {
    std::string subjects;
    std::size_t unnamed = 0;
    std::optional<Effect> effect;
    for (const LimitHit& hit : hits) {
      if (hit.limit.row().name != row.name || !wanted(hit)) continue;
      if (subjects.size() > kLongestSubjects) {
        ++unnamed;
      } else {
        absl::StrAppend(&subjects, effect ? ", " : "", hit.subject);
      }
      effect = std::max(effect.value_or(Effect::kNone), effect_of(hit, options));
    }
    if (!effect) continue;
    if (unnamed > 0) absl::StrAppend(&subjects, ", and ", unnamed, " more");
    result.push_back(absl::StrCat(absl::StrReplaceAll(std::string(row.words), {{"{}", subjects}}),
                                  " [", std::string(row.name), "]"));
  }
  return result;
}

void add_shortfalls(const Task& task, const Totals& totals, LimitHits& limits) {
  const Counts& counts = totals.counts;
  const Shard shard = task.options.shard;
  if (counts.unchecked > 0) return;  // That may be why the campaign ended.
  if (task.exhaustive() && (!totals.reached_end || counts.out_of_budget)) {
    const double percent = std::min(totals.share * 100, 99.0);
    limits.push_back(
        {"budget", (percent < 0.01 ? "under 0.01%" : absl::StrFormat("about %.2g%%", percent)) +
                       (task.generates ? " of the scenarios, smallest first," : " of the space")});
  }
  if (counts.executions == 0) {
    // A small space leaves later shards nothing, and the first covers it.
    if (task.exhaustive() && shard.index > 1) return;
    limits.push_back(
        {"no-execution", totals.next == 0 && shard.count > 1
                             ? "this shard has no work: raise --executions, or use fewer shards"
                             : "the test allows none within these bounds"});
    return;
  }
  // The first units of all shards are the fixed scenarios, one each.
  if (totals.next * shard.count + shard.index - 1 < task.fixed.size()) {
    limits.push_back({"unreached-scenario", ""});
  }
  if (!task.definition.is_program() && !task.definition.model) limits.push_back({"no-model", ""});
}

}  // namespace

Effect effect_of(const LimitHit& hit, const Options& options) {
  const scheduler::LimitRow& row = hit.limit.row();
  return options.mode == Mode::kStress       ? row.stress
         : options.mode == Mode::kExhaustive ? row.exhaustive
                                             : row.sampling;
}

bool discredits_failure(const LimitHit& hit, const Options& options) {
  return hit.limit.row().on_failure == OnFailure::kInconclusive &&
         effect_of(hit, options) >= Effect::kInconclusive;
}

Findings findings_of(const Task& task, const Totals& totals, bool stopped) {
  Findings findings;
  findings.executions = totals.counts.executions;
  findings.outcomes = totals.outcomes;
  findings.limits = totals.diagnostics.limits;
  add_limits(findings.limits, hits_of(totals.counts.limits));
  if (const std::uint64_t races = totals.diagnostics.suppressed_races; races > 0) {
    findings.suppressed_races = races;
    findings.limits.push_back({"suppressed-races", counted(races, "race")});
  }
  if (interrupted()) {
    findings.limits.push_back({"interrupted", ""});
  } else if (!stopped) {
    add_shortfalls(task, totals, findings.limits);
  }
  findings.summary = counted(findings.executions, "execution");
  if (!task.definition.is_program()) {
    absl::StrAppend(&findings.summary, " of ",
                    totals.scenarios.size() >= kMaxScenariosCounted ? "over " : "",
                    counted(totals.scenarios.size(), "scenario"));
  }
  return findings;
}

void apply_limits(const Options& options, Findings& findings) {
  LimitHits& hits = findings.limits;
  normalize(hits);
  std::erase_if(hits,
                [&](const LimitHit& hit) { return effect_of(hit, options) == Effect::kNone; });
  const auto at_least = [&](Effect least) {
    return phrases(hits, options,
                   [&](const LimitHit& hit) { return effect_of(hit, options) >= least; });
  };
  const std::vector<std::string> obstacles =
      findings.failure
          ? phrases(hits, options,
                    [&](const LimitHit& hit) { return discredits_failure(hit, options); })
          : at_least(Effect::kInconclusive);
  if (findings.complete && (findings.failure || !at_least(Effect::kNotComplete).empty())) {
    findings.complete = false;
  }

  if (!obstacles.empty()) {
    findings.status = TestStatus::kInconclusive;
    findings.failure.reset();
    findings.summary = absl::StrJoin(obstacles, "; ");
    if (findings.executions > 0) {
      findings.summary += "; " + counted(findings.executions, "execution") + " checked";
    }
  } else if (findings.failure) {
    findings.status = TestStatus::kFailed;
    const auto warns = [](const LimitHit& hit) {
      return hit.limit.row().on_failure != OnFailure::kStands;
    };
    for (const std::string& phrase : phrases(hits, options, warns)) {
      findings.notes.push_back("A limit may bear on this failure: " + phrase + ".");
    }
  } else {
    findings.status = TestStatus::kPassed;
    if (findings.complete)
      findings.summary.insert(0, *findings.complete ? "complete in " : "partial, in ");
    for (const std::string& phrase : at_least(Effect::kNote)) findings.summary += "; " + phrase;
  }
}

}  // namespace linsift::checker
