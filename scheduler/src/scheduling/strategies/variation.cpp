#include "strategies/variation.h"

#include <algorithm>

namespace linsift::scheduler {

void Variation::vary(std::span<const Choice> choices) {
  follow(choices);
  // Each of these runs a loop up to the step limit.
  std::erase_if(choices_, [](Choice choice) {
    return choice.kind == ChoiceKind::kLoop && choice.value == static_cast<int>(LoopChoice::kRun);
  });
  if (choices_.empty()) return;
  if (random_.below(3) == 0) return choices_.resize(random_.below(choices_.size()));
  do {
    move_some();
  } while (random_.below(3) == 0);
}

// Two neighbouring stretches change places, unless they are all one thread's.
void Variation::move_some() {
  const std::size_t size = choices_.size();
  const auto length = [&](std::size_t most) {
    return std::min<std::size_t>(most, 1 + random_.below(std::size_t{1} << random_.below(6)));
  };
  constexpr int kTries = 8;
  for (int tries = 0; tries < kTries; ++tries) {
    const std::size_t middle = random_.below(size);
    const auto first = choices_.begin() + (middle - length(middle));
    const auto last = choices_.begin() + (middle + length(size - middle));
    const auto differs = [](Choice a, Choice b) { return a.kind != b.kind || a.value != b.value; };
    if (std::adjacent_find(first, last, differs) == last) continue;
    std::rotate(first, choices_.begin() + middle, last);
    return;
  }
}

// Choices that do not fit are passed over.
int Variation::pick_thread(const ThreadChoice& choice) {
  while (next_ < choices_.size()) {
    const Choice next = choices_[next_++];
    if (next.kind == ChoiceKind::kThread && choice.enabled.has(next.value)) return next.value;
  }
  return rest_->pick_thread(choice);
}

int Variation::pick_value(const ValueChoice& choice) {
  if (next_ == choices_.size()) return rest_->pick_value(choice);
  if (choices_[next_].kind != choice.kind) return 0;
  const int value = choices_[next_++].value;
  return value < choice.count ? value : 0;
}

}  // namespace linsift::scheduler
