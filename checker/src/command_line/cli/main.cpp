// The `linsift` command: its flags and its exit codes.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "absl/strings/match.h"
#include "cli/check_command.h"
#include "cli/merge_command.h"
#include "cli/run_command.h"
#include "formats/parse_value.h"
#include "models/catalog.h"
#include "text/escape.h"
#include "text/quantity.h"

namespace linsift::checker {
namespace {

template <class T>
T checked(const char* flag, absl::StatusOr<T> result) {
  if (!result.ok()) throw CLI::ValidationError(flag, std::string(result.status().message()));
  return *std::move(result);
}

// The flags that are parsed further once all are known.
struct RawFlags {
  std::optional<std::string> init;
  std::string algorithm = "auto";
  std::string time = "60s";
  std::string max_memory = "4G";
};

void declare(CLI::App& check, CheckCommand& command, RawFlags& raw) {
  constexpr int kMaxJobs = 1024;
  command.jobs = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, kMaxJobs);
  check.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  check
      .add_option("FILE", command.files,
                  "JSON Lines or Jepsen histories, gzipped or not; - is standard input")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name("");
  check.add_option("--model", command.model, "The model, unless the file's header names it")
      ->type_name("NAME");
  check.add_option("--init", raw.init, "The model's first state")->type_name("JSON");
  check.add_flag("--independent", command.independent,
                 "Jepsen's values are [key value]; each key is an object of its own");
  check.add_flag("--literal-nil", command.literal_nil,
                 "Jepsen's read of nil saw nil, rather than anything");
  check.add_option("--algorithm", raw.algorithm, "auto uses a monitor where one applies")
      ->check(CLI::IsMember({"auto", "search"}).description(""))
      ->type_name("auto|search");
  check.add_option("--time", raw.time, "Time for each file (60s)")->type_name("DURATION");
  check.add_option("--max-memory", raw.max_memory, "Memory for each file (4G)")->type_name("SIZE");
  check.add_option("--jobs", command.jobs, "Threads, over files and keys (one for each core)")
      ->check(CLI::Range(1, kMaxJobs).description(""))
      ->type_name("N");
  check.add_flag("--json", command.json, "Print one JSON object a line, for each file");
  check.add_option("--html", command.html, "Write a page about the one file")->type_name("FILE");
  check.footer(
      "Models: " + model_choices() +
      "\n\nExit codes: 0 linearizable, 1 not linearizable, 2 bad usage or input, 3 unknown.");
}

// `--html *.jsonl` takes the first history for the page's name. An empty file is what mktemp gives,
// unless it is named as histories are.
bool may_be_replaced(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return true;
  if (std::filesystem::is_empty(path, absent)) {
    constexpr std::array kHistories = {".jsonl", ".json", ".ndjson", ".edn", ".log", ".txt", ".gz"};
    return std::ranges::count(kHistories, path.extension().string()) == 0;
  }
  std::string start(1 << 18, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start.starts_with("<!doctype html>") &&
         absl::StrContains(start, "\n<body data-outcome=\"");
}

void complete(CheckCommand& command, const RawFlags& raw) {
  if (command.files.empty()) throw CLI::RequiredError("FILE");
  if (raw.init) command.init = checked("--init", histories::parse_value(*raw.init));
  if (!command.model.empty()) {
    checked("--model", model_by_name(command.model));
    checked("--init", model_by_name(command.model, command.init.value_or(Value())));
  }
  command.algorithm = raw.algorithm == "search" ? Algorithm::kSearch : Algorithm::kAuto;
  command.time = checked("--time", histories::parse_duration(raw.time));
  command.max_memory = checked("--max-memory", histories::parse_size(raw.max_memory));
  if (std::count(command.files.begin(), command.files.end(), "-") > 1) {
    throw CLI::ValidationError("-", "standard input can be read only once");
  }
  if (command.html.empty()) return;
  if (command.files.size() > 1) throw CLI::ValidationError("--html", "a page is about one file");
  if (std::error_code absent; std::filesystem::equivalent(command.html, command.files[0], absent)) {
    throw CLI::ValidationError("--html", "the page would replace the history");
  }
  if (!may_be_replaced(command.html)) {
    throw CLI::ValidationError(
        "--html", command.html + " is not a page of linsift's, and will not be replaced");
  }
}

Exit run_command_line(int argc, char** argv) {
  CLI::App app("Checks that histories of concurrent operations are linearizable.", "linsift");
  app.set_version_flag("--version", "linsift " LINSIFT_VERSION);
  CLI::App& check = *app.add_subcommand("check", "Check history files against a model");
  app.add_subcommand("run", kRunSummary);
  CheckCommand command;
  RawFlags raw;
  declare(check, command, raw);
  MergeCommand merging;
  CLI::App& merge = *app.add_subcommand("merge", "Join the results of a test's shards into one");
  merge
      .add_option("FILE", merging.files, "What each shard printed with --json; - is standard input")
      ->required()
      ->type_name("");
  merge.add_flag("--json", merging.json, "Print one JSON object a line, for each test");
  merge.footer("Exit codes: 0 passed, 1 a violation, 2 bad usage, 3 inconclusive.");
  try {
    app.parse(argc, argv);
    if (merge.parsed()) return run(merging);
    if (!check.parsed()) throw CLI::RequiredError("A command");
    complete(command, raw);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return Exit::kPassed;
  } catch (const CLI::Error& error) {
    std::cerr << "linsift: "
              << histories::without_workflow_commands(histories::printable(error.what())) << '\n';
    if (dynamic_cast<const CLI::ValidationError*>(&error) == nullptr)
      std::cerr << '\n' << app.help();
    return Exit::kBadInput;
  }
  return run(command);
}

}  // namespace
}  // namespace linsift::checker

int main(int argc, char** argv) {
  // Its flags are the harness's to read.
  if (argc > 1 && std::string_view(argv[1]) == "run") {
    return linsift::checker::run_program(argv[0], {argv + 2, argv + argc});
  }
  constexpr std::array kCodes = {0, 3, 1, 2};  // In the order of Exit.
  return kCodes[static_cast<std::size_t>(linsift::checker::run_command_line(argc, argv))];
}
