// Ctrl-C. A driver that sees it stops, and hands back its best failure so far or, with none, is
// inconclusive. Another, a second or more later, ends the process.
#pragma once

#include <signal.h>

namespace linsift::checker {

// Whether SIGINT or SIGTERM has come during an InterruptScope. Workers see it too. It costs a load.
bool interrupted();

// The harness holds one while it runs tests.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  int signal() const;  // That came, or 0.

 private:
  struct sigaction old_interrupt_ = {};
  struct sigaction old_terminate_ = {};
};

}  // namespace linsift::checker
