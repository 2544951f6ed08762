// Result: what Test::run() and Program::run() found, with an accessor for each main key of --json.
//
//   const linsift::Result result = test.run();
//   EXPECT_TRUE(result.passed()) << result;
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace linsift {
namespace checker {
struct TestRun;
}

class Result {
 public:
  // For linsift's own use.
  explicit Result(std::shared_ptr<const checker::TestRun> run) : run_(std::move(run)) {}

  // Neither holds if it was inconclusive, or could not be run as asked.
  bool passed() const;
  bool failed() const;
  // 0 passed, 1 failed, 2 bad usage, 3 inconclusive.
  int exit_code() const;

  std::string test() const;
  std::string status() const;   // "passed", "failed" or "inconclusive".
  std::string message() const;  // What was explored, what failed, or why nothing was decided.
  std::uint64_t executions() const;
  std::map<std::string, std::uint64_t> outcomes() const;
  bool complete() const;  // False, like pruned() 0, but in exhaustive mode.
  std::uint64_t pruned() const;
  std::vector<std::string> limits() const;  // The names of those that came into play.

  // Of the shrunk failure. Empty or 0 if there is none, or it does not apply.
  std::string kind() const;  // "not-linearizable", "data-race", "deadlock"...
  std::string scenario() const;
  std::size_t operations() const;
  std::size_t preemptions() const;
  // The paths of the saved files.
  std::string schedule() const;
  std::string history() const;
  std::string page() const;

  // The line that --json prints, with no newline.
  std::string json() const;

  // The text that run_main() prints.
  friend std::ostream& operator<<(std::ostream& out, const Result& result);

 private:
  std::shared_ptr<const checker::TestRun> run_;
};

std::ostream& operator<<(std::ostream& out, const Result& result);

}  // namespace linsift
