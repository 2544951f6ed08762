// Runs one test with the driver that its build and mode call for.
#pragma once

#include "absl/status/status.h"
#include "api/present.h"
#include "flags/flags.h"
#include "results/findings.h"
#include "scenario/definition.h"

namespace linsift::checker {

TestRun run_test(const Definition& definition, const Flags& flags, const Launch& launch);

// What stands for a test until it has ended, in case the process is killed.
TestRun unfinished_test(const Definition& definition);

// The result of a test that was not run, because of bad usage.
TestRun refuse_test(const Definition& definition, const absl::Status& error);

}  // namespace linsift::checker
