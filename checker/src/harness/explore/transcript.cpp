#include "explore/transcript.h"

#include <cstring>

namespace linsift::checker {

int Transcriber::pick_thread(const scheduler::ThreadChoice& choice) {
  // A pending access is written only when it changes. Padding that differs just writes it again.
  seen_ |= choice.enabled | scheduler::only(choice.current);
  for (const int thread : seen_) {
    const void* const next = &choice.pending[thread];
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    if (std::memcmp(&pending_[thread], next, sizeof(scheduler::Access)) == 0) continue;
    std::memcpy(&pending_[thread], next, sizeof(scheduler::Access));
    transcript_.emplace_back(ThreadAccess{thread, pending_[thread], true});
  }
  transcript_.emplace_back(choice);
  return inner_.pick_thread(choice);
}

int Transcriber::pick_value(const scheduler::ValueChoice& choice) {
  transcript_.emplace_back(choice);
  return inner_.pick_value(choice);
}

void Transcriber::on_access(int thread, const scheduler::Access& access) {
  transcript_.emplace_back(ThreadAccess{thread, access});
  inner_.on_access(thread, access);
}

void Transcriber::on_loop(std::uint64_t loop, scheduler::LoopLength length) {
  transcript_.emplace_back(LoopEnd{loop, length});
  inner_.on_loop(loop, length);
}

void play_transcript(Transcript transcript, scheduler::Strategy& strategy) {
  std::array<scheduler::Access, scheduler::kMaxThreads> pending{};
  for (auto& entry : transcript) {
    if (auto* const choice = std::get_if<scheduler::ThreadChoice>(&entry)) {
      choice->pending = pending.data();
      strategy.pick_thread(*choice);
    } else if (const auto* const value = std::get_if<scheduler::ValueChoice>(&entry)) {
      strategy.pick_value(*value);
    } else if (const auto* const end = std::get_if<LoopEnd>(&entry)) {
      strategy.on_loop(end->loop, end->length);
    } else if (const auto& step = std::get<ThreadAccess>(entry); step.pending) {
      pending[step.thread] = step.access;
    } else {
      strategy.on_access(step.thread, step.access);
    }
  }
}

}  // namespace linsift::checker
