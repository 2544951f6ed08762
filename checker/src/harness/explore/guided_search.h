// GuidedSearch: looks for the failure of a schedule whose choices no longer mean quite what they
// did.
//
// The first execution follows them as far as they go. Each later one follows a random number of
// them, and leaves the rest to another search, which must not trace.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "linsift/random.h"
#include "strategies/replay.h"
#include "strategies/search.h"

namespace linsift::checker {

class GuidedSearch final : public scheduler::Search {
 public:
  GuidedSearch(std::span<const scheduler::Choice> guide, std::unique_ptr<Search> rest,
               std::uint64_t seed)
      : guide_(guide), rest_(std::move(rest)), random_(seed) {}

  bool start() override {
    to_follow_ = replay_ ? random_.below(guide_.size() + 1) : UINT64_MAX;
    replay_.emplace(guide_);
    return rest_->start();
  }
  void learn(const scheduler::Execution& execution) override { rest_->learn(execution); }
  int pick_thread(const scheduler::ThreadChoice& choice) override {
    return next().pick_thread(choice);
  }
  int pick_value(const scheduler::ValueChoice& choice) override {
    return next().pick_value(choice);
  }

 private:
  scheduler::Strategy& next() {
    if (to_follow_ == 0) return *rest_;
    --to_follow_;
    return *replay_;
  }

  std::span<const scheduler::Choice> guide_;
  std::unique_ptr<Search> rest_;
  Random random_;
  std::optional<scheduler::LenientReplay> replay_;
  std::uint64_t to_follow_ = 0;
};

}  // namespace linsift::checker
