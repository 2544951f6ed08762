// Course: an execution told in a way that outlasts a change of memory orders.
//
// A stronger order takes alternatives away, and a list of choices has no entry where only one is
// left, so all later entries would shift. A course ties each choice to its step instead.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "execution/strategy.h"
#include "linsift/random.h"

namespace linsift::checker {

struct Course {
  // The number of steps begun, the kind of choice, and how many of that kind came before it there.
  using Place = std::tuple<std::size_t, scheduler::ChoiceKind, int>;

  std::vector<int> threads;     // Of each step.
  std::map<Place, int> values;  // Those other than 0.
};

// Counts steps and the choices within them.
class CourseStrategy : public scheduler::Strategy {
 public:
  bool traces() const final { return true; }

 protected:
  std::size_t begin_step();
  Course::Place place_of(const scheduler::ValueChoice& choice);

 private:
  std::size_t steps_ = 0;
  std::map<scheduler::ChoiceKind, int> asked_;  // In this step.
};

// Writes down what `inner`, which must not trace, does in one execution.
class CourseWriter final : public CourseStrategy {
 public:
  explicit CourseWriter(scheduler::Strategy& inner) : inner_(inner) {}
  int pick_thread(const scheduler::ThreadChoice& choice) override;
  int pick_value(const scheduler::ValueChoice& choice) override;

  Course course;

 private:
  scheduler::Strategy& inner_;
};

// Follows a course for one execution, and abandons it where the course is no longer possible.
// Given `random`, it changes some values instead, and goes on at random: that finds the failures
// that lie near a cured one.
class CourseReader final : public CourseStrategy {
 public:
  explicit CourseReader(const Course& course, Random* random = nullptr)
      : course_(course), random_(random) {}
  int pick_thread(const scheduler::ThreadChoice& choice) override;
  int pick_value(const scheduler::ValueChoice& choice) override;

 private:
  const Course& course_;
  Random* random_;
};

}  // namespace linsift::checker
