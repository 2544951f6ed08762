// LessonLog: how the workers of a campaign tell each other their lessons, in shared memory.
//
// Going through the parent would make even a single job wait for another process.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "campaign/lesson.h"
#include "workers/shared.h"

namespace linsift::checker {

// Make it before the workers are forked. Each then reads at its own pace.
class LessonLog {
 public:
  // Knowledge stops asking for lessons at a small part of this.
  static constexpr std::size_t kBytes = std::size_t{256} << 20;

  void write(const Lesson& lesson);
  // Those of the units before `end` that this process has not had, in order. All of those units
  // must have been written, or have nothing to write.
  std::vector<Lesson> read(std::uint64_t end);

 private:
  // A record is its size in bytes, which is stored last, and then those bytes.
  using Word = std::atomic<std::uint64_t>;
  static constexpr std::size_t kWords = kBytes / sizeof(Word);

  Shared<Word> reserved_;  // In words, like the next.
  std::size_t position_ = 0;
  Shared<Word> words_{kWords};
  std::map<std::uint64_t, Lesson> early_;  // Read, but not yet asked for.
};

}  // namespace linsift::checker
