#include "cli/merge_command.h"

#include <simdjson.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "text/escape.h"
#include "text/json.h"
#include "text/quantity.h"

namespace linsift::checker {
namespace {

using histories::counted;
using histories::Json;

// One line of --json.
struct ShardResult {
  std::string file;
  std::string status;
  std::string message;
  std::string kind;
  std::string schedule;
  std::string binary;
  std::string flags;
  std::uint64_t index = 0;
  std::uint64_t count = 0;
  std::uint64_t tests = 0;  // That its run was to make, or 0 if that is not known.
  std::uint64_t executions = 0;
  std::optional<bool> complete;
  std::optional<std::uint64_t> pruned;
  std::optional<std::uint64_t> calls;
  std::vector<std::string> limits;
  std::map<std::string, std::uint64_t> outcomes;
};

using ResultsByTest = std::map<std::string, std::vector<ShardResult>>;

template <class T>
std::optional<T> optional_field(simdjson::dom::element object, const char* key) {
  T value{};
  return object[key].get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
}

// Throws simdjson's error if a key is missing or has the wrong type.
ShardResult read_result(simdjson::dom::element line) {
  const auto text = [](simdjson::dom::element object, const char* key) {
    return std::string(std::string_view(object[key]));
  };
  const simdjson::dom::element shard = line["shard"];
  ShardResult result;
  result.status = text(line, "status");
  result.message = text(line, "message");
  result.kind = optional_field<std::string_view>(line, "kind").value_or("");
  result.schedule = optional_field<std::string_view>(line, "schedule").value_or("");
  result.binary = text(shard, "binary");
  result.flags = text(shard, "flags");
  result.index = shard["index"];
  result.count = shard["count"];
  result.tests = optional_field<std::uint64_t>(shard, "tests").value_or(0);
  result.executions = line["executions"];
  result.complete = optional_field<bool>(line, "complete");
  result.pruned = optional_field<std::uint64_t>(line, "pruned");
  result.calls = optional_field<std::uint64_t>(line, "calls");
  for (const std::string_view limit : simdjson::dom::array(line["limits"])) {
    result.limits.emplace_back(limit);
  }
  for (const auto [outcome, times] : simdjson::dom::object(line["outcomes"])) {
    result.outcomes[std::string(outcome)] = times;
  }
  if (result.index < 1 || result.index > result.count) {
    throw simdjson::simdjson_error(simdjson::NUMBER_OUT_OF_RANGE);
  }
  return result;
}

// A job's output also holds whatever the code under test printed, and a kill may cut a line short.
// Such lines are passed over: a shard that has no result is missing.
bool read_results(const std::string& path, ResultsByTest& results) {
  std::ifstream file;
  if (std::error_code ignored; path != "-" && !std::filesystem::is_directory(path, ignored)) {
    file.open(path);
  }
  if (path != "-" && !file.is_open()) return false;
  std::istream& in = path == "-" ? std::cin : file;
  simdjson::dom::parser parser;
  for (std::string text; std::getline(in, text);) {
    try {
      const std::string object = text.substr(std::min(text.find(R"({"test":)"), text.size()));
      const simdjson::dom::element line = parser.parse(object);
      ShardResult result = read_result(line);
      result.file = path;
      results[std::string(std::string_view(line["test"]))].push_back(std::move(result));
    } catch (const simdjson::simdjson_error&) {
      continue;
    }
  }
  return !in.bad();
}

std::string name_of(const ShardResult& result) {
  return absl::StrCat("shard ", result.index, "/", result.count);
}

// Why these results are not those of one whole search, if they are not.
std::vector<std::string> gaps_in(const std::vector<ShardResult>& results) {
  constexpr std::size_t kMostNamed = 20;
  std::vector<std::string> gaps;
  const ShardResult& first = results.front();
  std::set<std::uint64_t> present;
  for (const ShardResult& result : results) {
    const std::string both = absl::StrCat(name_of(result), " in ", result.file, " and ",
                                          name_of(first), " in ", first.file);
    if (result.binary != first.binary) {
      gaps.push_back(both + " are of different binaries");
    } else if (result.flags != first.flags || result.count != first.count) {
      gaps.push_back(absl::StrCat(both, " are of different settings",
                                  result.flags == first.flags
                                      ? ""
                                      : " (`" + result.flags + "` and `" + first.flags + "`)"));
    } else {
      present.insert(result.index);
      if (result.status != "passed") {
        gaps.push_back(absl::StrCat(name_of(result), " is ", result.status, ": ", result.message));
      }
    }
  }
  std::vector<std::uint64_t> missing;
  for (std::uint64_t index = 1; index <= first.count && missing.size() < kMostNamed; ++index) {
    if (!present.contains(index)) missing.push_back(index);
  }
  if (!missing.empty()) {
    gaps.push_back(absl::StrCat(
        "no result of ", missing.size() > 1 ? "shards " : "shard ", absl::StrJoin(missing, ", "),
        missing.size() + present.size() < first.count ? " and more" : "", " of ", first.count));
  }
  return gaps;
}

// A shard that was run again counts once, by its most telling result.
void drop_repeats(std::vector<ShardResult>& results) {
  const auto identity = [](const ShardResult& result) {
    return std::tie(result.index, result.count, result.binary, result.flags);
  };
  std::ranges::stable_sort(results, {}, [&](const ShardResult& result) {
    return std::tuple(identity(result), result.status != "failed", result.status != "passed");
  });
  const auto same = [&](const auto& a, const auto& b) { return identity(a) == identity(b); };
  results.erase(std::unique(results.begin(), results.end(), same), results.end());
}

ShardResult sum_of(const std::vector<ShardResult>& results) {
  ShardResult sum;
  sum.complete = results.front().complete;
  sum.calls = results.front().calls;
  for (const ShardResult& result : results) {
    sum.executions += result.executions;
    if (result.pruned) sum.pruned = sum.pruned.value_or(0) + *result.pruned;
    if (sum.complete) sum.complete = *sum.complete && result.complete == true;
    sum.calls = std::min(sum.calls, result.calls);
    for (const std::string& limit : result.limits) {
      if (std::ranges::count(sum.limits, limit) == 0) sum.limits.push_back(limit);
    }
    for (const auto& [outcome, times] : result.outcomes) sum.outcomes[outcome] += times;
  }
  return sum;
}

// A failure stands whatever else is missing.
ShardResult merged(std::vector<ShardResult> results) {
  drop_repeats(results);
  ShardResult whole = sum_of(results);
  const auto failed = std::ranges::find(results, "failed", &ShardResult::status);
  const std::vector<std::string> gaps = gaps_in(results);
  if (whole.complete && !gaps.empty()) whole.complete = false;
  if (!gaps.empty()) whole.calls.reset();
  if (failed != results.end()) {
    whole.status = "failed";
    whole.kind = failed->kind;
    whole.schedule = failed->schedule;
    whole.message = absl::StrCat(name_of(*failed), ": ", failed->message);
  } else if (!gaps.empty()) {
    whole.status = "inconclusive";
    whole.message = absl::StrJoin(gaps, "; ");
  } else {
    whole.status = "passed";
    whole.message = absl::StrCat(
        !whole.complete   ? ""
        : *whole.complete ? "complete in "
                          : "partial, in ",
        counted(whole.executions, "execution"), " of ", counted(results.size(), "shard"), " (",
        whole.calls ? "up to " + counted(*whole.calls, "call") + "; " : "", results.front().flags,
        ")", whole.limits.empty() ? "" : "; limits: " + absl::StrJoin(whole.limits, ", "));
  }
  return whole;
}

std::string line_of(const std::string& test, const ShardResult& whole, bool json) {
  if (!json) {
    const char* const label = whole.status == "passed"   ? "PASSED "
                              : whole.status == "failed" ? "FAILED "
                                                         : "INCONCLUSIVE ";
    return histories::without_workflow_commands(histories::printable(
        absl::StrCat(label, test, whole.kind.empty() ? "" : " (" + whole.kind + ")", ": ",
                     whole.message, whole.schedule.empty() ? "" : "; saved as " + whole.schedule)));
  }
  Json outcomes = Json::object();
  for (const auto& [outcome, times] : whole.outcomes) outcomes.set(outcome, times);
  Json object = Json::object({{"test", test},
                              {"status", whole.status},
                              {"executions", whole.executions},
                              {"outcomes", outcomes}});
  if (whole.complete) object.set("complete", *whole.complete);
  if (whole.pruned) object.set("pruned", *whole.pruned);
  if (whole.calls) object.set("calls", *whole.calls);
  if (!whole.kind.empty()) object.set("kind", whole.kind);
  if (!whole.schedule.empty()) object.set("schedule", whole.schedule);
  return object.set("message", whole.message).set("limits", Json::array_of(whole.limits)).text();
}

void complain(const std::string& problem) {
  std::cerr << "linsift: " << histories::without_workflow_commands(histories::printable(problem))
            << '\n';
}

}  // namespace

Exit run(const MergeCommand& command) {
  Exit worst = Exit::kPassed;
  ResultsByTest results;
  for (const std::string& path : command.files) {
    // That is how a shard which never started looks.
    if (std::error_code ignored; path != "-" && !std::filesystem::exists(path, ignored)) {
      complain(path + " does not exist");
      worst = Exit::kInconclusive;
    } else if (!read_results(path, results)) {
      complain("cannot read " + path);
      return Exit::kBadInput;
    }
  }
  std::uint64_t tests = 1;
  for (const auto& [test, of_shards] : results) {
    const ShardResult whole = merged(of_shards);
    std::cout << line_of(test, whole, command.json) << '\n';
    worst = std::max(worst, whole.status == "failed"   ? Exit::kViolation
                            : whole.status == "passed" ? Exit::kPassed
                                                       : Exit::kInconclusive);
    for (const ShardResult& result : of_shards) tests = std::max(tests, result.tests);
  }
  if (results.size() < tests) {
    complain(results.empty()
                 ? "no file holds the result of a shard: run each with --shard I/N and --json"
                 : "no shard has a result for " + counted(tests - results.size(), "test"));
    worst = std::max(worst, Exit::kInconclusive);
  }
  if (std::cout.flush()) return worst;
  complain("cannot write to standard output");
  return Exit::kBadInput;
}

}  // namespace linsift::checker
