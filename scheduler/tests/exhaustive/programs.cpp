// Draws and interprets scripts.
#include "exhaustive/programs.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "linsift/random.h"

namespace linsift::scheduler {

namespace {

// Whatever runs simulated is undone afterwards, this file's own code included.
template <class Call>
auto simulated(Call call) {
  const Simulated on(*engine(), true);
  return call();
}

}  // namespace

Script draw_script(std::uint64_t seed, const std::vector<Code>& codes, int instructions) {
  constexpr std::size_t kLongestRoutine = 3;
  Random random(seed);
  Script script;
  script.threads.resize(
      std::min<std::size_t>(2 + random.below(instructions > 5 ? 3 : 2), instructions));
  script.stamped = random.below(4) != 0;
  if (std::ranges::count(codes, Code::kPush) != 0) {
    script.before = Routine(random.below(3), {.code = Code::kPush, .value = 9});
  }
  for (std::size_t i = 0; i < static_cast<std::size_t>(instructions); ++i) {
    const std::size_t count = script.threads.size();
    std::vector<Routine>& thread = script.threads[i < count ? i : random.below(count)];
    if (thread.empty() || thread.back().size() == kLongestRoutine || random.below(2) == 0) {
      thread.emplace_back();
    }
    thread.back().push_back(
        {codes[random.below(codes.size())], static_cast<std::uint8_t>(random.below(2)),
         static_cast<std::uint8_t>(i + 1), static_cast<Strength>(random.below(3))});
  }
  // Most spins should end.
  if (std::ranges::count(codes, Code::kSpin) != 0) {
    script.threads[0].insert(script.threads[0].begin(), {{Code::kAdd, 0}, {Code::kAdd, 1}});
  }
  return script;
}

std::string describe(const Script& script) {
  std::string text = absl::StrCat(script.stamped ? "" : "unstamped ", script.before.size(), " ;");
  for (const std::vector<Routine>& thread : script.threads) {
    for (const Routine& routine : thread) {
      text += " (";
      for (const Instruction& in : routine) {
        absl::StrAppend(&text, " ", static_cast<int>(in.code), ":", in.cell, "/",
                        static_cast<int>(in.strength));
      }
      text += " )";
    }
    text += " |";
  }
  text.back() = ';';
  return text;
}

Interpreter::Interpreter(Script script) : script_(std::move(script)), first_operation_{0} {
  for (const std::vector<Routine>& thread : script_.threads) {
    first_operation_.push_back(first_operation_.back() + static_cast<int>(thread.size()));
  }
  results_.resize(first_operation_.back());
}

void Interpreter::before() {
  std::ranges::fill(results_, 0);
  final_state_ = 0;
  subject_ = simulated(make_subject);
  std::uint32_t ignored = 0;
  interpret(script_.before, ignored);
}

void Interpreter::column(int thread) {
  int operation = first_operation_[thread - 1];
  for (const Routine& routine : script_.threads[thread - 1]) {
    if (script_.stamped) engine()->begin_operation(operation, /*may_block=*/true);
    engine()->simulate(false);
    interpret(routine, results_[operation++]);
    if (script_.stamped) engine()->end_operation();
  }
}

void Interpreter::after() {
  final_state_ = simulated([subject = subject_] { return final_state(*subject); });
}

void Interpreter::interpret(const Routine& routine, std::uint32_t& results) {
  int last = 0;
  for (std::size_t i = 0; i < routine.size(); ++i) {
    if (routine[i].code == Code::kSkipIfSet) {
      i += last != 0 ? 1 : 0;
    } else if (routine[i].code == Code::kFailIfSet) {
      if (last != 0) engine()->fail(End::kAssertion, "set");
    } else {
      last = simulated([subject = subject_, in = routine[i]] { return perform(*subject, in); });
      engine()->note_output(last);
      results = results << 8 | static_cast<std::uint8_t>(last + 2);
    }
  }
}

std::string Interpreter::outcome(const Execution& execution) const {
  std::string text = absl::StrCat("end ", static_cast<int>(execution.end), " state ", final_state_);
  for (const std::uint32_t results : results_) absl::StrAppend(&text, " ", absl::Hex(results));
  return text;
}

std::string Interpreter::failure(const Execution& execution) const {
  std::string text =
      absl::StrCat("end ", static_cast<int>(execution.end), " on ", execution.thread);
  if (execution.thread == 0 || execution.thread > columns()) return text;
  for (int i = first_operation_[execution.thread - 1]; i < first_operation_[execution.thread];
       ++i) {
    absl::StrAppend(&text, " ", absl::Hex(results_[i]));
  }
  return text;
}

std::string Interpreter::order(const Execution& execution, bool by_happens_before) const {
  std::string text = by_happens_before ? " happened" : " came";
  const int count = static_cast<int>(execution.spans.size());
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b) {
      const std::uint32_t ret = execution.spans[a].ret;
      if (ret == 0 || execution.spans[b].call <= ret) continue;
      if (!by_happens_before || engine()->happened_before(a, b)) {
        absl::StrAppend(&text, " ", a, "<", b);
      }
    }
  }
  return text;
}

}  // namespace linsift::scheduler
