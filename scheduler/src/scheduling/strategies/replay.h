// Replay: strategies that follow a list of choices. The list must outlive them, and each serves one
// execution.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "execution/strategy.h"

namespace linsift::scheduler {

struct Divergence {
  std::size_t choice = 0;  // An index into the list; its size if the execution wanted more.
  std::string reason;      // A phrase, such as "thread 2 was to run, but cannot".
};

// Abandons the execution at the first choice that is not as recorded.
class Replay final : public Strategy {
 public:
  explicit Replay(std::span<const Choice> choices) : choices_(choices) {}

  int pick_thread(const ThreadChoice& choice) override;
  int pick_value(const ValueChoice& choice) override;

  // Once the execution has ended. Choices that were left over are a divergence too.
  std::optional<Divergence> divergence() const;

 private:
  const Choice* expect(ChoiceKind kind);
  int follow(std::uint16_t tag);
  int diverge(std::string reason);

  std::span<const Choice> choices_;
  std::size_t next_ = 0;
  std::optional<Divergence> divergence_;
};

// For edited lists. It ignores tags and passes over what does not fit. There, and once the list has
// run out, it does not preempt and takes ordinary values. Execution::choices has what it did.
class LenientReplay final : public Strategy {
 public:
  explicit LenientReplay(std::span<const Choice> choices) : rest_(choices) {}

  int pick_thread(const ThreadChoice& choice) override;
  int pick_value(const ValueChoice& choice) override;

 private:
  std::span<const Choice> rest_;
};

}  // namespace linsift::scheduler
