#include "api/run_test.h"

#include <chrono>
#include <map>
#include <utility>

#include "api/drive.h"
#include "api/validate.h"
#include "campaign/identity.h"
#include "campaign/policy.h"
#include "execution/engine.h"
#include "flags/resolve.h"
#include "output/coverage_file.h"
#include "output/save.h"
#include "scenario/context.h"
#include "schedule/schedule_file.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

TestRun blank_run(const Definition& definition) {
  TestRun run;
  run.test = definition.name;
  run.declared = {definition.file, definition.line};
  return run;
}

Findings stopped_by(const Options& options, const LimitHit& hit) {
  Findings findings;
  findings.limits = {hit};
  apply_limits(options, findings);
  return findings;
}

absl::StatusOr<Findings> drive_safely(const Definition& definition, const Options& options) {
  if (interrupted()) return stopped_by(options, {"interrupted", ""});
  collect_observations(nullptr);
  if (definition.unchanged && definition.unchanged->select) definition.unchanged->select();
  if (scheduler::Engine* const engine = scheduler::engine()) {
    engine->allow_outside([options](const std::string& call) {
      return effect_of({"outside-effect", call}, options) < scheduler::Effect::kInconclusive;
    });
  }
  try {
    return drive(definition, options);
  } catch (const std::bad_alloc&) {
    return stopped_by(options, {"worker-lost", "out of memory"});
  } catch (...) {
    // Nothing else of the user's runs in this process.
    return absl::InvalidArgumentError("a generator or the model failed: " +
                                      current_exception_text());
  }
}

void save_cut_off(const Definition& definition, const Options& options, Findings& findings) {
  CutOff& cut_off = *findings.cut_off;
  const absl::StatusOr<std::string> path = save_file(options.out, definition.name, cut_off.text,
                                                     scheduler::kScheduleExtension, cut_off.text);
  cut_off.path = path.value_or("");
  findings.notes.push_back("The schedule of the first execution that was cut off " +
                           (path.ok()
                                ? "is in " + *path
                                : "could not be saved: " + std::string(path.status().message())));
}

// All the tests of this process that name a file share it.
absl::Status add_to_coverage_file(const std::string& file, std::span<const CoveredLine> lines) {
  if (file.empty()) return absl::OkStatus();
  static auto* const files = new std::map<std::string, std::vector<CoveredLine>>;
  std::vector<CoveredLine>& sums = (*files)[file];
  sums = merged(sums, lines);
  return write_coverage(file, sums);
}

}  // namespace

TestRun unfinished_test(const Definition& definition) {
  TestRun run = blank_run(definition);
  run.findings.summary = "the process ended before this test did";
  return run;
}

TestRun refuse_test(const Definition& definition, const absl::Status& error) {
  TestRun run = blank_run(definition);
  run.refused = true;
  run.findings.summary = std::string(error.message());
  return run;
}

TestRun run_test(const Definition& definition, const Flags& flags, const Launch& launch) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::string> notes;
  const absl::StatusOr<Options> options = resolve(definition.options, flags, this_build(), notes);
  if (!options.ok()) return refuse_test(definition, options.status());
  if (definition.unchanged && options->mode == Mode::kStress) {
    return refuse_test(
        definition, absl::InvalidArgumentError("--mode stress cannot put its state back between "
                                               "rounds: run it without linsift for real threads"));
  }
  if (const absl::Status flaw = validate(definition); !flaw.ok())
    return refuse_test(definition, flaw);
  absl::Status written = add_to_coverage_file(options->coverage, {});
  if (!written.ok()) return refuse_test(definition, written);
  absl::StatusOr<Findings> found = drive_safely(definition, *options);
  if (!found.ok()) return refuse_test(definition, found.status());
  if (found->coverage) written = add_to_coverage_file(options->coverage, found->coverage->lines);
  if (!written.ok() && !found->failure) return refuse_test(definition, written);
  if (!written.ok())
    notes.push_back("Coverage was not saved: " + std::string(written.message()) + ".");

  TestRun run = blank_run(definition);
  run.seed = options->seed;
  if (options->shard.count > 1 || flags.has("--shard")) {
    run.shard = {options->shard.index, options->shard.count, binary_checksum(),
                 search_flags(*options)};
  }
  Findings& findings = run.findings = *std::move(found);
  if (flags.seed_is_random()) notes.push_back("The seed was " + std::to_string(run.seed) + ".");
  findings.notes.insert(findings.notes.end(), notes.begin(), notes.end());
  if (findings.failure) present(definition, *options, launch, *findings.failure);
  if (findings.further_failures) {
    for (Failure& failure : *findings.further_failures)
      present(definition, *options, launch, failure);
  }
  if (findings.cut_off) save_cut_off(definition, *options, findings);
  run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return run;
}

}  // namespace linsift::checker
