// Depth-first search with a rising bound.
#include "strategies/depth_first.h"

#include "strategies/thread_set.h"

namespace linsift::scheduler {

bool DepthFirst::start() {
  depth_ = 0;
  deviations_ = 0;
  preemptions_ = 0;
  return !exhausted_;
}

void DepthFirst::learn(const Execution& /*execution*/) {
  for (path_.resize(depth_); !path_.empty(); path_.pop_back()) {
    Branch& branch = path_.back();
    if (branch.threads_left != 0) {
      branch.taken = lowest(branch.threads_left);
      branch.threads_left.remove(branch.taken);
      return;
    }
    if (branch.values_left != 0) {
      ++branch.taken;
      --branch.values_left;
      return;
    }
  }
  exhausted_ = !round_was_cut_;
  round_was_cut_ = false;
  ++round_;
}

bool DepthFirst::may_deviate() {
  if (deviations_ < round_) return true;
  round_was_cut_ = true;
  return false;
}

int DepthFirst::pick_thread(const ThreadChoice& choice) {
  const int usual = undisturbed(choice);
  const bool free = !has(choice.enabled, choice.current);
  // Code that does not repeat itself can offer other threads than last time.
  if (depth_ < path_.size() && !has(choice.enabled, path_[depth_].taken % kMaxThreads)) {
    path_.resize(depth_);
  }
  if (depth_ == path_.size()) {
    const bool in_bound = !choice.preemptible || preemptions_ < preemption_bound_;
    const bool branches = free || (in_bound && may_deviate());
    path_.push_back({.threads_left = branches ? choice.enabled & ~only(usual) : 0, .taken = usual});
  }
  const int thread = path_[depth_++].taken % kMaxThreads;
  if (thread != usual && !free) {
    ++deviations_;
    preemptions_ += choice.preemptible ? 1 : 0;
  }
  return thread;
}

int DepthFirst::pick_value(const ValueChoice& choice) {
  if (depth_ < path_.size() && path_[depth_].taken >= choice.count) path_.resize(depth_);
  // To run each loop up to the step limit would take all the time.
  const int last = choice.kind == ChoiceKind::kLoop ? static_cast<int>(LoopChoice::kRunBriefly)
                                                    : choice.count - 1;
  if (depth_ == path_.size()) path_.push_back({.values_left = may_deviate() ? last : 0});
  const int value = path_[depth_++].taken;
  deviations_ += value != 0 ? 1 : 0;
  return value;
}

}  // namespace linsift::scheduler
