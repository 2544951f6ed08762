#include "output/json.h"

#include <array>

#include "schedule/schedule_file.h"
#include "terminal/report.h"
#include "terminal/run.h"
#include "text/json.h"

namespace linsift::checker {
namespace {

using histories::Json;

Json changes_json(const OrderAdvice& advice) {
  Json changes = Json::array_of(advice.changes, [](const scheduler::Mutation& change) {
    return Json::object({{"file", change.file},
                         {"line", change.line},
                         {"operation", name_of(change.kind)},
                         {"from", name_of(change.from)},
                         {"to", name_of(change.to)}});
  });
  if (const auto& fence = advice.fence) {
    changes.push(Json::object({{"file", fence->file},
                               {"line", fence->line},
                               {"operation", "fence"},
                               {"from", Json()},
                               {"to", name_of(fence->order)},
                               {"place", fence->after ? "after" : "before"}}));
  }
  return changes;
}

void add_advice(Json& object, const std::string& key, const OrderAdvice& advice) {
  constexpr std::array kResults = {"confirmed", "unconfirmed", "algorithm", "library", "undecided"};
  object.set(key, changes_json(advice));
  object.set(key + "_result", kResults.at(static_cast<std::size_t>(advice.outcome)));
  if (!advice.patch.empty()) object.set("patch", advice.patch).set("patch_root", advice.patch_root);
}

void add_failure(Json& object, const Failure& failure) {
  const auto add_text = [&](std::string_view key, const std::string& text) {
    if (!text.empty()) object.set(key, text);
  };
  object.set("kind", name_of(failure.kind));
  object.set("scenario", failure.shown.scenario);
  object.set("operations", failure.shrunk.scenario.size());
  if (failure.shrunk.preemptions) object.set("preemptions", *failure.shrunk.preemptions);
  add_text("output", failure.output);
  add_text("schedule", failure.saved.schedule);
  add_text("history", failure.saved.history);
  add_text("page", failure.saved.page);
  add_text("original", failure.saved.original);
  if (!failure.saved.error.empty()) {
    object.set("unsaved", "the failure could not be saved: " + failure.saved.error);
    if (failure.saved.schedule.empty()) add_text("schedule_text", failure.shrunk.schedule);
  }
  if (failure.original) object.set("original_scenario", failure.shown.original_scenario);
  if (failure.cure) object.set("cure", changes_json(*failure.cure));
  if (const auto& rate = failure.rate) {
    object.set("rate", Json::object({{"failures", rate->failures}, {"executions", rate->rounds}}));
  }
}

void add_limits(Json& object, const Findings& findings) {
  object.set("limits", Json::array_of(limit_names(findings)));
  std::map<std::string_view, std::vector<std::string>> subjects;
  for (const scheduler::LimitHit& hit : findings.limits) {
    if (!hit.subject.empty()) subjects[hit.limit.row().name].push_back(hit.subject);
  }
  Json by_name = Json::object();
  for (const auto& [name, list] : subjects) by_name.set(name, Json::array_of(list));
  if (!subjects.empty()) object.set("limit_subjects", by_name);
}

Json coverage_json(const CodeCoverage& coverage) {
  const auto [lines, ran, overlapped] = coverage.totals();
  Json object = Json::object({{"lines", lines}, {"ran", ran}, {"overlapped", overlapped}});
  if (coverage.last_new) object.set("last_new", *coverage.last_new);
  return object;
}

Json failure_json(const Failure& failure) {
  Json object = Json::object();
  add_failure(object, failure);
  return object.set("message", headline(failure));
}

Json mutant_json(const Mutant& mutant) {
  constexpr std::array kResults = {"caught", "survived", "never-reached", "inconclusive"};
  const auto order = [](std::optional<scheduler::MemoryOrder> known) {
    return known ? Json(name_of(*known)) : Json();
  };
  Json object = Json::object({{"file", mutant.site.file},
                              {"line", mutant.site.line},
                              {"operation", name_of(mutant.site.kind)},
                              {"from", order(mutant.site.order)},
                              {"to", order(mutant.weakened)},
                              {"result", kResults.at(static_cast<std::size_t>(mutant.result))},
                              {"executions", mutant.executions}});
  if (mutant.result == MutantResult::kCaught) object.set("kind", name_of(mutant.kind));
  if (!mutant.schedule.empty()) object.set("schedule", mutant.schedule);
  if (mutant.result == MutantResult::kInconclusive) object.set("reason", mutant.reason);
  return object;
}

}  // namespace

std::string run_json(const TestRun& run) {
  const Findings& findings = run.findings;
  Json outcomes = Json::object();
  for (const auto& [outcome, count] : findings.outcomes) outcomes.set(outcome, count);
  Json object = Json::object({{"test", run.test},
                              {"status", status_text(run)},
                              {"executions", findings.executions},
                              {"outcomes", outcomes}});
  if (findings.complete) object.set("complete", *findings.complete);
  if (findings.pruned) object.set("pruned", *findings.pruned);
  if (findings.calls) object.set("calls", *findings.calls);
  if (findings.estimate) object.set("estimate", *findings.estimate);
  if (const auto& shard = run.shard) {
    object.set("shard", Json::object({{"index", shard->index},
                                      {"count", shard->count},
                                      {"binary", shard->binary},
                                      {"flags", shard->flags},
                                      {"tests", shard->tests}}));
  }
  if (findings.failure) add_failure(object, *findings.failure);
  if (findings.cut_off && !findings.cut_off->path.empty())
    object.set("schedule", findings.cut_off->path);
  object.set("seed", run.seed).set("message", message_text(run));
  add_limits(object, findings);
  if (!findings.notes.empty()) object.set("notes", Json::array_of(findings.notes));
  if (findings.mutation) {
    object.set("mutants", Json::array_of(findings.mutation->mutants, mutant_json));
  }
  if (findings.repair) add_advice(object, "repair", *findings.repair);
  if (findings.weakest) add_advice(object, "weakest", *findings.weakest);
  if (findings.further_failures) {
    Json failures = Json::array();
    if (findings.failure) failures.push(failure_json(*findings.failure));
    for (const Failure& failure : *findings.further_failures) failures.push(failure_json(failure));
    object.set("failures", failures);
  }
  if (findings.coverage) object.set("coverage", coverage_json(*findings.coverage));
  if (findings.overlapped) object.set("overlapped", *findings.overlapped);
  if (findings.suppressed_races) object.set("suppressed_races", *findings.suppressed_races);
  return object.text();
}

}  // namespace linsift::checker
