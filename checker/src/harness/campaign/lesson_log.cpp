#include "campaign/lesson_log.h"

#include <cstring>
#include <string>
#include <thread>

#include "workers/message.h"

namespace linsift::checker {
namespace {

std::size_t words_of_record(std::size_t bytes) { return 1 + (bytes + 7) / 8; }

}  // namespace

void LessonLog::write(const Lesson& lesson) {
  const std::string bytes = pack(lesson);
  const std::size_t words = words_of_record(bytes.size());
  std::uint64_t at = *reserved_;
  do {
    if (at + words > kWords) return;
  } while (!reserved_->compare_exchange_weak(at, at + words));
  std::memcpy(static_cast<void*>(&words_[at + 1]), bytes.data(), bytes.size());
  words_[at] = bytes.size();
}

std::vector<Lesson> LessonLog::read(std::uint64_t end) {
  for (const std::uint64_t reserved = *reserved_; position_ < reserved;) {
    while (words_[position_] == 0) std::this_thread::yield();
    const std::size_t bytes = words_[position_];
    auto lesson = unpack<Lesson>({reinterpret_cast<const char*>(&words_[position_ + 1]), bytes});
    early_.emplace(lesson.unit, std::move(lesson));
    position_ += words_of_record(bytes);
  }
  std::vector<Lesson> lessons;
  while (!early_.empty() && early_.begin()->first < end) {
    lessons.push_back(std::move(early_.extract(early_.begin()).mapped()));
  }
  return lessons;
}

}  // namespace linsift::checker
