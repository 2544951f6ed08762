// Decides seeded histories of the shapes that recorders give, legal ones and the same with one
// result spoiled, and prints a Markdown table. Each is checked in a process of its own, against CPU
// time. The exit status is 0 if every target was met, 1 if one was missed, and 2 after a wrong
// verdict.
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cstdio>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "decide/checker.h"
#include "formats/writer.h"
#include "models/catalog.h"
#include "support/recording.h"

namespace linsift::checker {
namespace {

using reference::Recording;

struct Flags {
  int seeds = 100;
  int first_seed = 0;
  int operations = 20'000;
  int scaling_seeds = 3;
  double seconds = 5;
  bool verbose = false;
  std::vector<std::string> shapes;
};

constexpr double kMostMegabytes = 500;

struct Cost {
  Verdict verdict = Verdict::kUnknown;
  double seconds = 0;
  double megabytes = 0;
};

// Making the history is counted too, as reading it would be.
Cost measure(const Recording& recording, std::uint64_t seed, bool spoiled, double seconds) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    const auto micros = static_cast<time_t>(seconds * 1e6);
    const itimerval timer = {{}, {micros / 1'000'000, micros % 1'000'000}};
    setitimer(ITIMER_PROF, &timer, nullptr);
    History history = reference::record(recording, seed);
    if (spoiled) reference::spoil(history, recording, seed);
    const Settings settings = {.max_memory = std::size_t{4} << 30, .wants_witness = false};
    _exit(static_cast<int>(decide(*model_by_name(recording.model), history, settings)->verdict));
  }
  int status = 0;
  rusage usage = {};
  wait4(child, &status, 0, &usage);
  if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPROF)
    throw std::runtime_error("a check crashed");
  const auto in_seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {WIFEXITED(status) ? static_cast<Verdict>(WEXITSTATUS(status)) : Verdict::kUnknown,
          in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) * 1024e-6};
}

// Returns whether the targets were met.
bool print_row(const std::string& shape, const Flags& flags) {
  Recording recording = Recording::parse(shape);
  recording.operations = flags.operations;
  std::array<int, 2> decided = {};
  int violations = 0;
  std::vector<double> times;
  double megabytes = 0;
  double short_time = 0;
  for (int i = 0; i < flags.seeds; ++i) {
    for (const bool spoiled : {false, true}) {
      const int seed = flags.first_seed + i;
      const Cost cost = measure(recording, seed, spoiled, flags.seconds);
      if (!spoiled && cost.verdict == Verdict::kNotLinearizable) {
        throw std::runtime_error("a false alarm on " + shape + ", seed " + std::to_string(seed));
      }
      const bool in_time = cost.verdict != Verdict::kUnknown && cost.megabytes <= kMostMegabytes;
      if (!in_time && flags.verbose)
        std::fprintf(stderr, "undecided: %s, seed %d%s\n", shape.c_str(), seed,
                     spoiled ? ", spoiled" : "");
      decided[spoiled] += in_time ? 1 : 0;
      violations += cost.verdict == Verdict::kNotLinearizable ? 1 : 0;
      times.push_back(cost.seconds);
      megabytes = std::max(megabytes, cost.megabytes);
      if (!spoiled && i < flags.scaling_seeds) short_time += cost.seconds;
    }
  }
  recording.operations *= 10;
  double long_time = 0;
  for (int i = 0; i < std::min(flags.seeds, flags.scaling_seeds); ++i) {
    long_time += measure(recording, flags.first_seed + i, false, 15 * flags.seconds).seconds;
  }
  std::ranges::sort(times);
  const double ratio = long_time == 0 ? 0 : long_time / short_time;
  const bool met = 100 * std::min(decided[0], decided[1]) >= 99 * flags.seeds && ratio <= 15;
  std::printf("| `%s` | %d | %d (%d) | %.2f s | %.2f s | %.0f MB | %.1f | %s |\n", shape.c_str(),
              decided[0], decided[1], violations, times[times.size() / 2], times.back(), megabytes,
              ratio, met ? "met" : "MISSED");
  return met;
}

}  // namespace
}  // namespace linsift::checker

int main(int argc, char** argv) try {
  using linsift::checker::reference::Recording;
  linsift::checker::Flags flags;
  std::string print;
  CLI::App app("Decides seeded histories of the shapes that recorders give");
  app.option_defaults()->always_capture_default();
  app.add_option("shapes", flags.shapes,
                 "Such as 'queue(64) values=10 looks=100': see recording.h");
  app.add_option("--seeds", flags.seeds)->check(CLI::PositiveNumber);
  app.add_option("--first-seed", flags.first_seed);
  app.add_option("--operations", flags.operations)->check(CLI::PositiveNumber);
  app.add_option("--scaling-seeds", flags.scaling_seeds, "For ten times the operations");
  app.add_option("--seconds", flags.seconds, "Of CPU time, for each history");
  app.add_flag("--verbose", flags.verbose, "Name each history that is not decided");
  app.add_option("--print", print, "Only print the first history")
      ->check(CLI::IsMember({"legal", "spoiled"}));
  CLI11_PARSE(app, argc, argv);
  if (flags.shapes.empty()) flags.shapes = Recording::ordinary_shapes();
  if (!print.empty()) {
    Recording recording = Recording::parse(flags.shapes[0]);
    recording.operations = flags.operations;
    linsift::History history = record(recording, flags.first_seed);
    if (print == "spoiled") spoil(history, recording, flags.first_seed);
    linsift::histories::write_json_lines(std::cout, history, {recording.model, {}});
    return 0;
  }

  std::printf(
      "Of %d histories of %d operations each, decided within %g s and 500 MB:\n\n"
      "| Shape | Legal | Spoiled (violations) | Median | Longest | Memory | Ten times as long | |\n"
      "|---|--:|--:|--:|--:|--:|--:|---|\n",
      flags.seeds, flags.operations, flags.seconds);
  bool met = true;
  for (const std::string& shape : flags.shapes) met &= print_row(shape, flags);
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
