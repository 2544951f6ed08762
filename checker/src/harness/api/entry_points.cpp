// run_main() and run(): from flags to results, and where those are printed.
#include "api/entry_points.h"

#include <errno.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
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

// A failure stays in the stream, for check_output(). A closed pipe is one, and no signal.
void print(std::FILE* stream, const std::string& text) {
  struct sigaction ignore = {};
  struct sigaction old = {};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &ignore, &old);
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
  sigaction(SIGPIPE, &old, nullptr);
}

absl::Status check_output() {
  if (std::ferror(stdout) == 0) return absl::OkStatus();
  return absl::DataLossError("cannot write to standard output");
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

// A JUnit file that is kept up to date, so that a run which is killed shows as an error.
class JunitLog {
 public:
  JunitLog(const std::string& path, const std::string& suite)
      : suite_(suite), file_(path.empty() ? "" : claim_junit_file(path, suite)) {}

  absl::Status write() const {
    return file_.empty() ? absl::OkStatus() : write_junit(file_, suite_, runs);
  }

  std::vector<TestRun> runs;

 private:
  std::string suite_;
  std::string file_;
};

int run_selected(std::span<const Definition* const> tests, const Flags& flags,
                 const Options& options, const Launch& launch) {
  JunitLog log(options.junit, suite_name(launch));
  for (const Definition* const test : tests) log.runs.push_back(unfinished_test(*test));
  absl::Status written = log.write();
  if (!written.ok()) return complain(written);

  const InterruptScope interrupts;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    TestRun& run = log.runs[i] = run_test(*tests[i], flags, launch);
    if (run.shard) run.shard->tests = tests.size();
    print_run(run, options);
    print(options.json ? stderr : stdout, tell_github(suite_name(launch), run));
    written = log.write();
  }
  return written.ok() ? exit_code(log.runs) : complain(written);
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
  // All the tests of this process share a file.
  static auto* const logs = new std::map<std::string, JunitLog>;
  JunitLog& log = logs->try_emplace(options.junit, options.junit, suite_name(launch)).first->second;
  log.runs.push_back(unfinished_test(test));
  log.write().IgnoreError();  // The second write will tell.
  TestRun run;
  int signal = 0;
  {
    const InterruptScope interrupts;
    run = run_test(test, *flags, launch);
    signal = interrupts.signal();
  }
  if (options.json) print_run(run, options);
  print(options.json ? stderr : stdout, tell_github(suite_name(launch), run));
  log.runs.back() = run;
  absl::Status written = log.write();
  if (options.junit.empty()) log.runs.clear();
  if (options.json) written.Update(check_output());
  if (!written.ok() && !run.findings.failure) run = refuse_test(test, written);
  if (signal != 0) {
    // The user meant to stop the whole program, of which this is one test.
    print(stderr, run_text(run, wants_color(stderr)));
    raise(signal);
  }
  return run;
}

int obey(std::span<const char* const> words, std::span<const Definition* const> all,
         std::span<const Definition* const> offered, const Launch& launch) {
  const absl::StatusOr<Flags> flags = read_flags(words);
  if (!flags.ok()) return complain(flags.status());
  if (!flags->help().empty()) {
    print(stdout, flags->help());
    return 0;
  }

  const auto chosen = select_tests(offered, *flags);
  if (!chosen.ok()) return complain(chosen.status());
  const Options options = run_options(*chosen, *flags);
  if (options.list) {
    for (const Definition* const test : *chosen) {
      print(stdout, options.json ? histories::Json::object({{"test", test->name}}).text() + "\n"
                                 : histories::printable(test->name) + "\n");
    }
    return 0;
  }

  for (const std::string& warning : stray_regressions(all, *flags)) {
    print(stderr, "linsift: warning: " + warning + "\n");
  }
  return run_selected(*chosen, *flags, options, launch);
}

}  // namespace

int run_command(std::span<const char* const> words, std::span<const Definition* const> all,
                std::span<const Definition* const> offered, const Launch& launch) {
  const int code = obey(words, all, offered, launch);
  const absl::Status written = check_output();
  return written.ok() ? code : complain(written);
}

}  // namespace linsift::checker

namespace linsift::detail {

int run_all(int argc, const char* const* argv, std::span<const Runnable* const> tests,
            Prologue prologue) {
  checker::Worker::set_prologue(prologue);
  std::vector<const checker::Definition*> all;
  all.reserve(tests.size());
  for (const Runnable* const test : tests) all.push_back(&test->definition());
  return checker::run_command(std::span(argv, argc).subspan(argc > 0 ? 1 : 0), all, all,
                              {.program = argc > 0 ? argv[0] : program_invocation_name});
}

Result Runnable::run_with(Prologue prologue) const {
  checker::Worker::set_prologue(prologue);
  return Result(std::make_shared<checker::TestRun>(checker::run_embedded(*definition_)));
}

}  // namespace linsift::detail
