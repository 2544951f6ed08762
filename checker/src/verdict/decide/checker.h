// Checker: decides histories against one model, by a monitor, a search for each key, or a search of
// the whole. Keep one for many histories: once warm, a small one costs no allocation.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "linsift/any_model.h"
#include "linsift/check.h"
#include "linsift/history.h"

namespace linsift::checker {

enum class Algorithm : std::uint8_t { kAuto, kSearch };

// The budgets are for each history, and end in Verdict::kUnknown.
struct Settings {
  Algorithm algorithm = Algorithm::kAuto;
  std::optional<std::chrono::nanoseconds> time = {};
  std::optional<std::size_t> max_memory = {};   // In bytes, beyond the history itself.
  std::optional<std::uint64_t> max_steps = {};  // Of the model. Repeatable, unlike the others.
  int jobs = 1;                                 // Threads, over which keys are shared.
  bool wants_witness = true;  // For a long history it can cost more than the verdict.
};

struct Decision {
  Verdict verdict = Verdict::kUnknown;
  // If linearizable and wanted: indices into History::operations in a legal order. It has every
  // completed operation, and the pending ones that take effect.
  std::vector<std::uint32_t> witness = {};
  // If unknown: why, and how far the search got, as a phrase in lower case.
  std::string reason = {};
  // If not linearizable: operations at or near the fault, if any are known. For explain().
  std::vector<std::uint32_t> suspects = {};
};

class Checker {
 public:
  explicit Checker(AnyModel model, Settings settings = {});
  Checker(Checker&&) noexcept;
  Checker& operator=(Checker&&) noexcept;
  ~Checker();

  // Fills `decision`, whose memory is reused. An operation that the model lacks, by name or by
  // arguments, is an InvalidArgument error. Its message opens with "LINE: " if the operation has a
  // line, so that the caller can put "FILE:" before it. What a custom model throws is passed on.
  //
  // Operation::may_fail is taken as settled. A history with only pending operations, none of them
  // blocked, is unknown. One with blocked operations is not linearizable also if every witness of
  // the rest enables one of them: Explanation::deadlock tells the two apart.
  absl::Status check(const History& history, Decision& decision);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// For a single history.
absl::StatusOr<Decision> decide(const AnyModel& model, const History& history,
                                const Settings& settings = {});

// The same for a history that a user recorded, which must not pass unless it has a result to check:
// one that is empty, or in which every operation failed, is unknown.
absl::StatusOr<Decision> decide_recorded(const AnyModel& model, const History& history,
                                         const Settings& settings);

}  // namespace linsift::checker
