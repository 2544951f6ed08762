// Variation: runs a schedule that once showed something new, with a small change.
//
// Either a few choices move, which shifts, adds or removes a switch and keeps the rest; or the
// schedule is cut short. Whatever is left to choose, another search does, which must not trace.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "strategies/search.h"

namespace linsift::scheduler {

class Variation final : public Search {
 public:
  Variation(std::uint64_t seed, std::unique_ptr<Search> rest)
      : random_(Random(~seed).next()), rest_(std::move(rest)) {}

  // What the next execution follows: these choices as they are, or changed.
  void follow(std::span<const Choice> choices) { choices_.assign(choices.begin(), choices.end()); }
  void vary(std::span<const Choice> choices);

  bool start() override {
    next_ = 0;
    return rest_->start();
  }
  void learn(const Execution& execution) override { rest_->learn(execution); }
  int pick_thread(const ThreadChoice& choice) override;
  int pick_value(const ValueChoice& choice) override;

 private:
  void move_some();

  Random random_;
  std::unique_ptr<Search> rest_;
  std::vector<Choice> choices_;
  std::size_t next_ = 0;
};

}  // namespace linsift::scheduler
