// A pass says what was explored; anything less than the search that was asked for is inconclusive.
#include "explore/claim.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "explore/honesty.h"
#include "explore/plan.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

using Phrases = std::vector<std::string>;

std::string amount(const Task& task, const Totals& totals) {
  std::string text = counted(totals.counts.executions, "execution");
  if (task.definition.is_program()) return text;
  return absl::StrCat(text, " of ", totals.scenarios.size() >= kMaxScenariosCounted ? "over " : "",
                      counted(totals.scenarios.size(), "scenario"));
}

void add_shared_bounds(const Task& task, Phrases& bounds) {
  const Options& options = task.options;
  bounds.emplace_back(options.memory == Memory::kWeak ? "weak memory"
                                                      : "sequentially consistent memory");
  if (options.non_blocking) bounds.emplace_back("non-blocking");
  if (options.shard.count > 1) {
    bounds.push_back(absl::StrCat("shard ", options.shard.index, "/", options.shard.count));
  }
}

std::string sampling_bounds(const Task& task, const Counts& counts) {
  Phrases bounds;
  if (!task.definition.is_program()) {
    bounds.push_back(absl::StrCat("up to ", counted(std::max(counts.threads, 1U), "thread"),
                                  " and ", counted(counts.actions, "operation")));
  }
  Phrases kinds;
  for (std::size_t kind = 0; kind < scheduler::search_table().size(); ++kind) {
    if ((counts.kinds >> kind & 1) != 0) kinds.emplace_back(scheduler::search_table()[kind].name);
  }
  bounds.push_back(absl::StrJoin(kinds, ", "));
  if (task.options.preemptions) {
    bounds.push_back("at most " + counted(*task.options.preemptions, "preemption"));
  }
  if (!task.options.spurious) bounds.emplace_back("no spurious failures");
  add_shared_bounds(task, bounds);
  bounds.push_back(absl::StrCat("seed ", task.options.seed));
  return absl::StrJoin(bounds, "; ");
}

std::string scenario_bounds(const Task& task, const Counts& counts) {
  if (!task.generates) return task.definition.is_program() ? "the program" : "the given scenario";
  const Extent extent = extent_of(task.options);
  std::string text = absl::StrCat(task.fixed.empty() ? "" : "the test's own scenarios, and ",
                                  "every scenario of up to ", counted(extent.threads, "thread"),
                                  " of ", counted(extent.ops, "operation"), " and ", extent.total,
                                  " in all, once per renaming of its threads");
  const auto has_unique = [](const OperationDefinition& operation) {
    return std::ranges::count(operation.domains, nullptr) > 0;
  };
  if (std::ranges::any_of(task.definition.operations, has_unique)) {
    text += tries_every_order(task.definition) ? ", with unique values in every order"
                                               : ", with unique values ascending";
  }
  if (counts.sampled_values) text += ", with 3 values for a generator that has too many to list";
  return text;
}

std::string exhaustive_bounds(const Task& task, const Counts& counts) {
  const scheduler::Settings settings = settings_of(task);
  Phrases bounds = {scenario_bounds(task, counts)};
  bounds.push_back(task.options.preemptions
                       ? "at most " + counted(*task.options.preemptions, "preemption")
                       : "any number of preemptions");
  bounds.push_back(settings.spurious == 0
                       ? "no spurious failures"
                       : "at most " + counted(settings.spurious, "spurious failure"));
  bounds.push_back("at most " + counted(settings.timeouts, "early time-out"));
  bounds.emplace_back(
      counts.plain_switches
          ? "switches at atomic and blocking operations and at racing plain accesses"
          : "switches at atomic and blocking operations, as no plain accesses raced");
  bounds.emplace_back("a freed block is reused only if its address was stored in an atomic");
  bounds.emplace_back("a spin does not give up or sleep while another thread can run");
  if (counts.assumed_fairness) bounds.emplace_back("a thread that keeps yielding lets others run");
  add_shared_bounds(task, bounds);
  return absl::StrJoin(bounds, "; ");
}

std::string share_text(const Task& task, const Totals& totals) {
  const double percent = std::min(totals.share * 100, 99.0);
  return absl::StrCat(percent < 0.01 ? "under 0.01%" : absl::StrFormat("about %.2g%%", percent),
                      task.generates ? " of the scenarios, smallest first" : " of the space");
}

std::string unseen_code(const Task& task, const scheduler::Audit& audit) {
  Phrases names = audit.libraries;
  for (const std::string& function : audit.functions) names.push_back("the code of " + function);
  if (names.empty()) return "";
  const bool tracks_order =
      task.options.memory == Memory::kWeak || scheduler::engine()->detects_races();
  return absl::StrCat("; not instrumented, so not explored: ", absl::StrJoin(names, ", "),
                      tracks_order && !audit.libraries.empty()
                          ? "; each call into such a library was taken to order all threads"
                          : "");
}

std::optional<std::string> doubt(const Task& task, const Totals& totals) {
  const Counts& counts = totals.counts;
  const std::string after = "after " + counted(counts.executions, "execution");
  if (interrupted()) return "interrupted " + after;
  if (auto assembly = hidden_assembly(totals.remarks.audit)) return assembly;
  if (counts.cut_off > 0 ||
      (counts.cut_off_waiting > 0 && (task.exhaustive() || counts.executions == 0))) {
    return absl::StrCat(counted(counts.cut_off + counts.cut_off_waiting, "execution"),
                        " ran into the step limit and could not be checked (",
                        grouped(counts.executions), " passed): ", totals.cut_off,
                        ". A loop that keeps changing memory may never end");
  }
  if (task.exhaustive() && (!totals.reached_end || counts.incomplete)) {
    return absl::StrCat("the budget ran out ", after, ", with ", share_text(task, totals),
                        " covered: raise --executions or --time, or narrow the search");
  }
  // A small space leaves later shards nothing, and the first covers it.
  if (task.exhaustive() && task.options.shard.index > 1 && counts.executions == 0) return {};
  if (counts.executions == 0) {
    return totals.next == 0 && task.options.shard.count > 1
               ? "this shard has no work: raise --executions, or use fewer shards"
               : "no execution was run: the test allows no scenario within these bounds";
  }
  // The first units of all shards are the fixed scenarios, one each.
  const Shard shard = task.options.shard;
  if (!task.exhaustive() && totals.next * shard.count + shard.index - 1 < task.fixed.size()) {
    return "the budget ran out before every fixed scenario";
  }
  if (task.generates && !task.definition.is_program() && task.options.threads != 1 &&
      task.options.shard.count == 1 && counts.threads < 2) {
    return "no scenario had two threads, so nothing ran concurrently: the operations may all have "
           "one role, or the budget may be too small";
  }
  if (counts.accesses == 0) {
    return "the test ran no switch point, so no interleaving was tried: its code may be in a "
           "library that is not instrumented (see linsift_instrument), or in assembly. The stress "
           "build runs such code";
  }
  return std::nullopt;
}

}  // namespace

void state_claim(const Task& task, const Totals& totals, Findings& findings) {
  const Counts& counts = totals.counts;
  const std::optional<std::string> why = doubt(task, totals);
  findings.status = why ? TestStatus::kInconclusive : TestStatus::kPassed;
  if (why) {
    findings.summary = *why;
  } else if (task.exhaustive()) {
    findings.complete = true;
    findings.summary =
        absl::StrCat("complete in ", amount(task, totals), ", ", grouped(counts.pruned),
                     " pruned (", exhaustive_bounds(task, counts), ")");
  } else {
    findings.summary = absl::StrCat(amount(task, totals), " (", sampling_bounds(task, counts), ")");
  }

  const Remarks& remarks = totals.remarks;
  absl::StrAppend(&findings.summary, unseen_code(task, remarks.audit));
  if (remarks.suppressed_races > 0) {
    absl::StrAppend(&findings.summary, "; ", counted(remarks.suppressed_races, "race"),
                    " suppressed");
    findings.suppressed_races = remarks.suppressed_races;
  }
  if (!why && counts.cut_off_waiting > 0) {
    findings.notes.push_back("Not counted: " + counted(counts.cut_off_waiting, "execution") +
                             " in which a blocking operation, rightly waiting, ran into the step "
                             "limit.");
  }
  if (const std::size_t threads = outside_threads(); threads > 0 && !why) {
    findings.notes.push_back("This process has " + counted(threads, "other thread") +
                             ", which took no part.");
  }
}

}  // namespace linsift::checker
