// Strict and lenient replay.
#include "strategies/replay.h"

#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "strategies/thread_set.h"

namespace linsift::scheduler {
namespace {

const char* subject(ChoiceKind kind) {
  constexpr std::array kSubjects = {"the next thread",  "a waiter to wake",  "a spurious failure",
                                    "a time-out",       "a store to read",   "the place of a store",
                                    "a block to reuse", "how a loop goes on"};
  return kSubjects.at(static_cast<std::size_t>(kind));
}

bool can_run(const ThreadChoice& choice, int thread) {
  return thread < kMaxThreads && has(choice.enabled, thread);
}

}  // namespace

int Replay::pick_thread(const ThreadChoice& choice) {
  const Choice* recorded = expect(ChoiceKind::kThread);
  if (recorded == nullptr) return kAbandon;
  if (!can_run(choice, recorded->value)) {
    return diverge(absl::StrCat("thread ", recorded->value, " was to run, but cannot"));
  }
  return follow(choice.tag);
}

int Replay::pick_value(const ValueChoice& choice) {
  const Choice* recorded = expect(choice.kind);
  if (recorded == nullptr) return kAbandon;
  if (recorded->value >= choice.count) {
    return diverge(absl::StrCat("alternative ", recorded->value + 1, " was recorded for ",
                                subject(choice.kind), ", but there are only ", choice.count));
  }
  return follow(choice.tag);
}

std::optional<Divergence> Replay::divergence() const {
  if (divergence_ || next_ == choices_.size()) return divergence_;
  return Divergence{next_, absl::StrCat("the execution ended with ", choices_.size() - next_,
                                        " of ", choices_.size(), " choices left over")};
}

const Choice* Replay::expect(ChoiceKind kind) {
  if (next_ == choices_.size()) {
    diverge(absl::StrCat("the schedule has ended, but the code goes on to choose ", subject(kind)));
  } else if (choices_[next_].kind != kind) {
    diverge(absl::StrCat("the schedule chooses ", subject(choices_[next_].kind),
                         ", but the code chooses ", subject(kind)));
  }
  return divergence_ ? nullptr : &choices_[next_];
}

int Replay::follow(std::uint16_t tag) {
  if (choices_[next_].tag != tag) {
    return diverge(absl::StrCat("the alternatives for ", subject(choices_[next_].kind),
                                " are not those that were recorded"));
  }
  return choices_[next_++].value;
}

int Replay::diverge(std::string reason) {
  divergence_ = Divergence{next_, std::move(reason)};
  return kAbandon;
}

int LenientReplay::pick_thread(const ThreadChoice& choice) {
  while (!rest_.empty()) {
    const Choice next = rest_.front();
    rest_ = rest_.subspan(1);
    if (next.kind != ChoiceKind::kThread) continue;
    if (can_run(choice, next.value)) return next.value;
    break;
  }
  return undisturbed(choice);
}

int LenientReplay::pick_value(const ValueChoice& choice) {
  if (rest_.empty() || rest_.front().kind != choice.kind) return 0;
  const int value = rest_.front().value;
  rest_ = rest_.subspan(1);
  return value < choice.count ? value : 0;
}

}  // namespace linsift::scheduler
