// Transcript: what a strategy was asked and told in one execution.
//
// A strategy is deterministic, so playing the transcript of its copy in a fork brings it to the
// state of that copy. That lets any search go on from one fork to the next.
#pragma once

#include <array>
#include <variant>
#include <vector>

#include "execution/strategy.h"

namespace linsift::checker {

struct ThreadAccess {
  int thread = 0;
  scheduler::Access access;
  bool pending = false;  // It is the thread's next one, and has not run.
};

struct LoopEnd {
  std::uint64_t loop = 0;
  scheduler::LoopLength length = scheduler::LoopLength::kSpin;
};

using Transcript = std::vector<
    std::variant<ThreadAccess, scheduler::ThreadChoice, scheduler::ValueChoice, LoopEnd>>;

class Transcriber final : public scheduler::Strategy {
 public:
  Transcriber(scheduler::Strategy& inner, Transcript& transcript)
      : inner_(inner), transcript_(transcript) {}

  int pick_thread(const scheduler::ThreadChoice& choice) override;
  int pick_value(const scheduler::ValueChoice& choice) override;
  bool traces() const override { return inner_.traces(); }
  void on_access(int thread, const scheduler::Access& access) override;
  void on_loop(std::uint64_t loop, scheduler::LoopLength length) override;

 private:
  scheduler::Strategy& inner_;
  Transcript& transcript_;
  scheduler::ThreadSet seen_;
  std::array<scheduler::Access, scheduler::kMaxThreads> pending_{};
};

void play_transcript(Transcript transcript, scheduler::Strategy& strategy);

}  // namespace linsift::checker
