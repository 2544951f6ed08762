// Transcript: what a strategy was asked and told in one execution.
//
// A strategy is deterministic, so playing the transcript of its copy in a fork brings it to the
// state of that copy. That lets any search go on from one fork to the next.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "execution/strategy.h"

namespace linsift::checker {

class Transcriber final : public scheduler::Strategy {
 public:
  explicit Transcriber(scheduler::Strategy& inner) : inner_(inner) {}

  int pick_thread(const scheduler::ThreadChoice& choice) override;
  int pick_value(const scheduler::ValueChoice& choice) override;
  bool traces() const override { return inner_.traces(); }
  void on_access(int thread, const scheduler::Access& access) override;

  const std::string& transcript() const { return transcript_; }

 private:
  scheduler::Strategy& inner_;
  std::array<scheduler::Access, scheduler::kMaxThreads> pending_{};
  std::string transcript_;
};

void play_transcript(std::string_view transcript, scheduler::Strategy& strategy);

}  // namespace linsift::checker
