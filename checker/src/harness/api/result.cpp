#include "linsift/result.h"

#include <ostream>

#include "output/json.h"
#include "terminal/run.h"

namespace linsift {
namespace {

// With no failure, one in which all is empty.
const checker::Failure& failure_of(const checker::TestRun& run) {
  static const auto* const none = new checker::Failure;
  return run.findings.failure ? *run.findings.failure : *none;
}

}  // namespace

bool Result::passed() const { return run_->findings.status == checker::TestStatus::kPassed; }
bool Result::failed() const { return run_->findings.status == checker::TestStatus::kFailed; }
int Result::exit_code() const { return checker::exit_code({run_.get(), 1}); }

std::string Result::test() const { return run_->test; }
std::string Result::status() const { return checker::status_text(*run_); }
std::string Result::message() const { return checker::message_text(*run_); }
std::uint64_t Result::executions() const { return run_->findings.executions; }
std::map<std::string, std::uint64_t> Result::outcomes() const { return run_->findings.outcomes; }
bool Result::complete() const { return run_->findings.complete.value_or(false); }
std::uint64_t Result::pruned() const { return run_->findings.pruned.value_or(0); }
std::vector<std::string> Result::limits() const { return checker::limit_names(run_->findings); }

std::string Result::kind() const {
  return failed() ? std::string(scheduler::name_of(failure_of(*run_).kind)) : "";
}
std::string Result::scenario() const { return failure_of(*run_).shown.scenario; }
std::size_t Result::operations() const { return failure_of(*run_).shrunk.scenario.size(); }
std::size_t Result::preemptions() const { return failure_of(*run_).shrunk.preemptions.value_or(0); }
std::string Result::schedule() const {
  const auto& cut_off = run_->findings.cut_off;
  return cut_off ? cut_off->path : failure_of(*run_).saved.schedule;
}
std::string Result::history() const { return failure_of(*run_).saved.history; }
std::string Result::page() const { return failure_of(*run_).saved.page; }

std::string Result::json() const { return checker::run_json(*run_); }

std::ostream& operator<<(std::ostream& out, const Result& result) {
  return out << checker::run_text(*result.run_, false);
}

}  // namespace linsift
