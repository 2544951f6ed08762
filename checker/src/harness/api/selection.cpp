#include "api/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <string>

#include "absl/strings/str_join.h"
#include "flags/resolve.h"
#include "scenario/saved.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

using histories::printable;

std::string names_of(std::span<const Definition* const> tests) {
  return absl::StrJoin(
      tests, ", ", [](std::string* out, const Definition* test) { *out += printable(test->name); });
}

bool matches(const std::string& filter, const std::string& name) {
  return filter.empty() || filter == name || fnmatch(filter.c_str(), name.c_str(), 0) == 0;
}

}  // namespace

absl::StatusOr<std::vector<const Definition*>> select_tests(
    std::span<const Definition* const> tests, const Flags& flags) {
  if (tests.empty()) return absl::InvalidArgumentError("run_main() was given no test");
  std::vector<const Definition*> chosen;
  std::string wanted;
  for (const Definition* const test : tests) {
    if (std::ranges::count(tests, test->name, &Definition::name) > 1) {
      return absl::InvalidArgumentError("two tests are named " + printable(test->name));
    }
    const Options options = flags.over(test->options);
    if (!matches(options.filter, test->name)) {
      if (wanted.empty()) wanted = "no test matches --filter " + printable(options.filter);
      continue;
    }
    // The stress build refuses --replay, whatever the file holds.
    if (!options.replay.empty() && this_build() != Build::kStress) {
      const absl::StatusOr<Saved> saved = read_saved(options.replay);
      if (!saved.ok()) return saved.status();
      wanted = printable(options.replay) + " is for another test, " + printable(saved->file.test);
      if (saved->file.test != test->name) continue;
    }
    chosen.push_back(test);
  }
  if (!chosen.empty()) return chosen;
  return absl::InvalidArgumentError(wanted + "; the tests are " + names_of(tests));
}

std::vector<std::string> stray_regressions(std::span<const Definition* const> tests,
                                           const Flags& flags) {
  std::vector<std::string> warnings;
  // The drivers report a directory or a file that cannot be read.
  for (const Saved& saved :
       read_regressions(flags.over({}).regressions).value_or(std::vector<Saved>())) {
    if (std::ranges::count(tests, saved.file.test, &Definition::name) != 0) continue;
    warnings.push_back(printable(saved.path) + " was not run: it is for a test named " +
                       printable(saved.file.test) + ", which this executable lacks");
  }
  return warnings;
}

}  // namespace linsift::checker
