// Wording: the phrases in which a report speaks of one failure's operations, accesses and lines.
// All that it returns is safe to print.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "execution/trace.h"
#include "results/failure.h"
#include "text/table.h"

namespace linsift::checker {

class Wording {
 public:
  explicit Wording(const Failure& failure);

  const Failure& failure() const { return failure_; }
  // Empty if the failure has none.
  const scheduler::Trace& trace() const;

  // Of an action: `pop()`; `pop() -> 3` if it returned something; and `3` alone, or nothing.
  std::string call(int action) const;
  std::string outcome(int action) const;
  std::string result(int action) const;
  bool returned(int action) const;
  // The action that an operation of the history is, or -1.
  int action_of(std::uint32_t operation) const;
  // The action whose result is impossible, or that could go on; or -1.
  int culprit() const;

  // `queue.h:12`, with as many folders as tell the file from the trace's others.
  std::string line(const scheduler::SourceLine& source) const;
  // The same for the innermost frame, or its function if it has no line.
  std::string location(const scheduler::Frames& frames) const;
  // The text of that frame's line, trimmed. Empty if the file cannot be read.
  std::string code(const scheduler::Frames& frames) const;
  // The whole file, or null.
  const std::string* source(const std::string& file) const;

  // `load head_ -> &node#1`, and its order: `acquire`, or nothing.
  static std::string access(const scheduler::Event& event);
  static std::string order(const scheduler::Event& event);
  // The label, access, order, location and code.
  histories::Row row(const std::string& label, const scheduler::Event& event) const;
  // A line for each frame.
  std::string stack(const scheduler::Frames& frames, const std::string& indent) const;
  // `thread 2 in pop()`.
  std::string who(int thread, int action) const;
  // `waits for lock_, which thread 2 holds`.
  static std::string waiting(const scheduler::Wait& wait);

 private:
  const Failure& failure_;
  std::map<std::string, std::string> short_paths_;
  mutable std::map<std::string, std::optional<std::string>> sources_;
};

// With its first letter in upper case.
std::string capitalized(std::string text);

}  // namespace linsift::checker
