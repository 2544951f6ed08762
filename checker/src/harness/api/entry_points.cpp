// run_main() and run(): from flags to results, and where those are printed.
#include <errno.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "api/run_test.h"
#include "api/selection.h"
#include "flags/flags.h"
#include "linsift/detail/runnable.h"
#include "output/github.h"
#include "output/json.h"
#include "output/junit.h"
#include "terminal/report.h"
#include "terminal/run.h"
#include "text/escape.h"
#include "text/json.h"
#include "workers/interrupt.h"
#include "workers/worker.h"

namespace linsift::checker {
namespace {

constexpr int kBadUsage = 2;

void print(std::FILE* stream, const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

int complain(const absl::Status& error) {
  print(stderr, "linsift: " + std::string(error.message()) + "\n");
  return kBadUsage;
}

absl::StatusOr<Flags> read_flags(std::span<const char* const> words) {
  const char* const environment = std::getenv("LINSIFT_FLAGS");
  return Flags::parse(environment != nullptr ? environment : "", words);
}

std::string suite_name(const Launch& launch) {
  return std::filesystem::path(launch.program).filename();
}

// The flags that concern the whole run. Any one test's defaults can turn them on.
Options run_options(std::span<const Definition* const> tests, const Flags& flags) {
  Options options;
  for (const Definition* const test : tests) {
    options.list |= test->options.list;
    options.json |= test->options.json;
    if (options.junit.empty()) options.junit = test->options.junit;
  }
  return flags.over(options);
}

void print_run(const TestRun& run, const Options& options) {
  if (run.refused) return print(stderr, run_text(run, wants_color(stderr)));
  if (options.json) return print(stdout, run_json(run) + "\n");
  print(stdout, run_text(run, wants_color(stdout)));
  if (run.seconds >= 0.05) std::fprintf(stderr, "  (%.1f s)\n", run.seconds);
}

int run_selected(std::span<const Definition* const> tests, const Flags& flags,
                 const Options& options, const Launch& launch) {
  const std::string suite = suite_name(launch);
  std::vector<TestRun> runs;
  // Written first as well: a bad path is told at once, and no earlier run's file is left to
  // mislead.
  const auto save_junit = [&] {
    return options.junit.empty() ? absl::OkStatus() : write_junit(options.junit, suite, runs);
  };
  if (const absl::Status status = save_junit(); !status.ok()) return complain(status);

  const InterruptScope interrupts;
  for (const Definition* const test : tests) {
    const TestRun& run = runs.emplace_back(run_test(*test, flags, launch));
    print_run(run, options);
    tell_github(suite, run, options.json ? stderr : stdout);
  }
  if (const absl::Status status = save_junit(); !status.ok()) return complain(status);
  return exit_code(runs);
}

TestRun run_embedded(const Definition& test) {
  const absl::StatusOr<Flags> flags = read_flags({});
  if (!flags.ok()) return refuse_test(test, flags.status());
  const std::vector<const Definition*> tests = {&test};
  if (const auto chosen = select_tests(tests, *flags); !chosen.ok()) {
    return refuse_test(test, chosen.status());
  }
  const Options options = run_options(tests, *flags);
  if (options.list || !flags->help().empty()) {
    return refuse_test(test, absl::InvalidArgumentError("--list and --help need run_main()"));
  }

  const Launch launch{.program = program_invocation_name, .embedded = true};
  TestRun run;
  int signal = 0;
  {
    const InterruptScope interrupts;
    run = run_test(test, *flags, launch);
    signal = interrupts.signal();
  }
  if (options.json) print_run(run, options);
  tell_github(suite_name(launch), run, options.json ? stderr : stdout);
  if (!options.junit.empty()) {
    static auto* const all_runs = new std::vector<TestRun>;
    all_runs->push_back(run);
    const absl::Status status = write_junit(options.junit, suite_name(launch), *all_runs);
    if (!status.ok() && !run.findings.failure) return refuse_test(test, status);
  }
  if (signal != 0) {
    // The user meant to stop the whole program, of which this is one test.
    print(stderr, run_text(run, wants_color(stderr)));
    raise(signal);
  }
  return run;
}

}  // namespace
}  // namespace linsift::checker

namespace linsift::detail {

int run_all(int argc, const char* const* argv, std::span<const Runnable* const> tests,
            Prologue prologue) {
  const std::span<const char* const> words(argv, argc);
  const absl::StatusOr<checker::Flags> flags = checker::read_flags(words.subspan(argc > 0 ? 1 : 0));
  if (!flags.ok()) return checker::complain(flags.status());
  if (!flags->help().empty()) {
    checker::print(stdout, flags->help());
    return 0;
  }

  std::vector<const checker::Definition*> all;
  all.reserve(tests.size());
  for (const Runnable* const test : tests) all.push_back(&test->definition());
  const auto chosen = checker::select_tests(all, *flags);
  if (!chosen.ok()) return checker::complain(chosen.status());
  const Options options = checker::run_options(*chosen, *flags);
  if (options.list) {
    for (const checker::Definition* const test : *chosen) {
      checker::print(stdout, options.json
                                 ? histories::Json::object({{"test", test->name}}).text() + "\n"
                                 : histories::printable(test->name) + "\n");
    }
    return 0;
  }

  for (const std::string& warning : checker::stray_regressions(all, *flags)) {
    checker::print(stderr, "linsift: warning: " + warning + "\n");
  }
  checker::Worker::set_prologue(prologue);
  return checker::run_selected(*chosen, *flags, options,
                               {.program = argc > 0 ? argv[0] : program_invocation_name});
}

Result Runnable::run_with(Prologue prologue) const {
  checker::Worker::set_prologue(prologue);
  return Result(std::make_shared<checker::TestRun>(checker::run_embedded(*definition_)));
}

}  // namespace linsift::detail
