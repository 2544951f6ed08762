// Makes an assertion of GoogleTest or Catch2 that fails in a worker fail the execution, where the
// framework would record it in a process that is then thrown away.
//
// Neither is included or needed. The templates are instantiated at the end of the user's file, and
// only if the framework's classes are complete by then.
#pragma once

#include <string>

#include "linsift/detail/catch2.h"
#include "linsift/require.h"

namespace testing {
class EmptyTestEventListener;
class TestPartResult;
class UnitTest;
}  // namespace testing

namespace linsift::detail {

// What each worker does first.
using Prologue = void (*)();

template <class Listener, class UnitTest, class Part>
class GoogleTestRelay final : public Listener {
 public:
  static void install() {
    UnitTest& unit = *UnitTest::GetInstance();
    unit.listeners().Release(unit.listeners().default_result_printer());
    unit.listeners().Append(new GoogleTestRelay);
  }

  void OnTestPartResult(const Part& part) override {
    if (!part.failed()) return;
    linsift::require(false, std::string(part.file_name() != nullptr ? part.file_name() : "") + ":" +
                                std::to_string(part.line_number()) + ": " + part.summary());
  }
};

template <class Late, class Listener = testing::EmptyTestEventListener>
void enter_worker() {
  if constexpr (requires { sizeof(Listener); }) {
    GoogleTestRelay<Listener, testing::UnitTest, testing::TestPartResult>::install();
  }
  relay_catch2<Late>();
}

template <class Late>
Prologue framework_prologue() {
  return &enter_worker<Late>;
}

}  // namespace linsift::detail
