#include "repair/course.h"

#include <bit>

namespace linsift::checker {

std::size_t CourseStrategy::begin_step() {
  asked_.clear();
  return steps_++;
}

Course::Place CourseStrategy::place_of(const scheduler::ValueChoice& choice) {
  return {steps_, choice.kind, asked_[choice.kind]++};
}

int CourseWriter::pick_thread(const scheduler::ThreadChoice& choice) {
  begin_step();
  return course.threads.emplace_back(choice.enabled.has_several() ? inner_.pick_thread(choice)
                                                                  : choice.enabled.nth(0));
}

int CourseWriter::pick_value(const scheduler::ValueChoice& choice) {
  const Course::Place place = place_of(choice);
  const int value = inner_.pick_value(choice);
  if (value > 0) course.values[place] = value;
  return value;
}

int CourseReader::pick_thread(const scheduler::ThreadChoice& choice) {
  const std::size_t step = begin_step();
  const int thread = step < course_.threads.size() ? course_.threads[step] : kAbandon;
  if (thread != kAbandon && (choice.enabled & scheduler::only(thread)) != 0) return thread;
  if (random_ == nullptr) return kAbandon;
  return choice.enabled.nth(static_cast<int>(random_->below(choice.enabled.size())));
}

int CourseReader::pick_value(const scheduler::ValueChoice& choice) {
  constexpr int kOddsOfAChange = 4;
  const auto recorded = course_.values.find(place_of(choice));
  const int value = recorded != course_.values.end() ? recorded->second : 0;
  if (random_ == nullptr) return value < choice.count ? value : kAbandon;
  const bool of_memory =
      choice.kind == scheduler::ChoiceKind::kRead || choice.kind == scheduler::ChoiceKind::kPlace;
  const bool changes = value >= choice.count || (of_memory && random_->below(kOddsOfAChange) == 0);
  return changes ? static_cast<int>(random_->below(choice.count)) : value;
}

}  // namespace linsift::checker
