#include "campaign/policy.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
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

// Whether `name` is in the subject, and not as part of a longer identifier.
bool mentions(std::string_view subject, std::string_view name) {
  const auto is_word = [&](std::size_t at) {
    return at < subject.size() && (absl::ascii_isalnum(subject[at]) || subject[at] == '_');
  };
  for (std::size_t at = subject.find(name); at != subject.npos; at = subject.find(name, at + 1)) {
    if (!is_word(at - 1) && !is_word(at + name.size())) return true;
  }
  return false;
}

Effect effect_in_mode(const LimitHit& hit, const Options& options) {
  const scheduler::LimitRow& row = hit.limit.row();
  return options.mode == Mode::kStress       ? row.stress
         : options.mode == Mode::kExhaustive ? row.exhaustive
                                             : row.sampling;
}

bool is_allowed(const LimitHit& hit, const Options& options) {
  return effect_in_mode(hit, options) != Effect::kFatal &&
         std::ranges::any_of(options.allow, [&](std::string_view text) {
           const std::size_t colon = text.find(':');
           return text.substr(0, colon) == hit.limit.row().name &&
                  (colon == text.npos || mentions(hit.subject, text.substr(colon + 1)));
         });
}

// Of hits of one limit.
std::string phrase_of(const LimitHits& hits, const Options& options) {
  std::string subjects;
  std::size_t named = 0;
  for (; named < hits.size() && subjects.size() < kLongestSubjects; ++named) {
    absl::StrAppend(&subjects, named > 0 ? ", " : "", hits[named].subject);
  }
  if (named < hits.size()) absl::StrAppend(&subjects, ", and ", hits.size() - named, " more");
  const std::string name(hits[0].limit.row().name);
  const bool allowed =
      std::ranges::all_of(hits, [&](const auto& hit) { return is_allowed(hit, options); });
  if (allowed) return "allowed: " + name + (subjects.empty() ? "" : " (" + subjects + ")");
  const Effect effect = effect_in_mode(hits[0], options);
  const bool acceptable = effect == Effect::kNotComplete || effect == Effect::kInconclusive;
  return absl::StrCat(
      absl::StrReplaceAll(std::string(hits[0].limit.row().words), {{"{}", subjects}}),
      acceptable ? " [--allow " : " [", name, "]");
}

// A phrase for each limit of the hits that are `wanted`. They must be normalized.
template <class Wanted>
std::vector<std::string> phrases(const LimitHits& hits, const Options& options, Wanted wanted) {
  std::map<std::size_t, LimitHits> by_limit;
  for (const LimitHit& hit : hits) {
    if (wanted(hit)) by_limit[hit.limit.index()].push_back(hit);
  }
  std::vector<std::string> result;
  result.reserve(by_limit.size());
  for (const auto& [index, group] : by_limit) result.push_back(phrase_of(group, options));
  return result;
}

void add_shortfalls(const Task& task, const Totals& totals, LimitHits& limits) {
  const Counts& counts = totals.counts;
  const Shard shard = task.options.shard;
  if (counts.unchecked > 0) return;  // That may be why the campaign ended.
  if (task.exhaustive() && !task.deepens && (!totals.reached_end || counts.out_of_budget)) {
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
  if (task.definition.model) {
    if (!counts.can_reject) limits.push_back({"vacuous-model", ""});
  } else if (!task.definition.is_program()) {
    const auto is_compared = [](const OperationDefinition& operation) {
      return operation.returns != detail::Returns::kNothing && !operation.unchecked &&
             !operation.no_effect;
    };
    limits.push_back(std::ranges::any_of(task.definition.operations, is_compared)
                         ? LimitHit{"no-model", ""}
                         : LimitHit{"no-results", ""});
  }
}

}  // namespace

bool is_allowance(const std::string& text) {
  return scheduler::Limit::named(text.substr(0, text.find(':'))) && !text.ends_with(':');
}

std::string allowance_form() {
  const auto name = [](std::string* out, const scheduler::LimitRow& row) { *out += row.name; };
  return "LIMIT or LIMIT:NAME, where the limits are " +
         absl::StrJoin(scheduler::kLimits, ", ", name);
}

Effect effect_of(const LimitHit& hit, const Options& options) {
  const Effect effect = effect_in_mode(hit, options);
  return is_allowed(hit, options) ? std::min(effect, Effect::kNote) : effect;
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
    if (findings.complete) {
      findings.summary.insert(0, !*findings.complete       ? "partial, in "
                                 : options.shard.count > 1 ? "covered only this shard's part, in "
                                                           : "complete in ");
    }
    for (const std::string& phrase : at_least(Effect::kNote)) findings.summary += "; " + phrase;
  }
}

}  // namespace linsift::checker
