// The Catch2 half of frameworks.h.
//
// Version 2 is neither thread-safe nor able to forget, so a worker puts a stand-in with no state in
// the place of its result capture. Version 3 allows no stand-in, but any file can add a listener.
#pragma once

#include <sstream>
#include <string>
#include <tuple>
#include <type_traits>

#include "linsift/require.h"

namespace linsift::detail {

template <class Info>
std::string catch2_place(const Info& info) {
  return std::string(info.lineInfo.file) + ":" + std::to_string(info.lineInfo.line) + ": " +
         std::string(info.macroName) + "(" + std::string(info.capturedExpression) + ")";
}

}  // namespace linsift::detail

#ifdef CATCH_ASSERTION_HANDLER_HPP_INCLUDED  // Version 3.

#ifndef CATCH_AMALGAMATED_HPP_INCLUDED
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif

namespace linsift::detail {

class Catch3Relay final : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;

  void assertionEnded(const Catch::AssertionStats& stats) override {
    const Catch::AssertionResult& result = stats.assertionResult;
    if (!in_worker || result.isOk()) return;
    linsift::require(false, catch2_place(result.m_info) + ": " + result.getExpandedExpression() +
                                std::string(result.getMessage()));
  }

  static inline bool in_worker = false;
};

inline const Catch::ListenerRegistrar<Catch3Relay> kCatch3Registrar("linsift");

template <class Late>
void relay_catch2() {
  Catch3Relay::in_worker = true;
}

}  // namespace linsift::detail

#else

namespace Catch {
class AssertionHandler;
struct IMutableContext;

// Reaches a function of version 2 without declaring it to version 3, where its type differs.
template <class Context>
Context& linsift_context() {
  Context& getCurrentMutableContext();
  return getCurrentMutableContext();
}
}  // namespace Catch

namespace linsift::detail {

template <class R, class C, class... Ps>
std::tuple<Ps...>* parameter_list(R (C::*)(Ps...));

#define LINSIFT_PARAMETER(method, index) \
  std::tuple_element_t<index, std::remove_pointer_t<decltype(parameter_list(&Capture::method))>>
#define LINSIFT_IGNORE(method) \
  void method(LINSIFT_PARAMETER(method, 0)) override {}

template <class Capture>
class Catch2Relay final : public Capture {
  using Info = LINSIFT_PARAMETER(handleExpr, 0);
  using Reaction = LINSIFT_PARAMETER(handleExpr, 2);
  using Outcome = LINSIFT_PARAMETER(handleMessage, 1);
  using Name = LINSIFT_PARAMETER(acquireGeneratorTracker, 0);
  using Line = LINSIFT_PARAMETER(acquireGeneratorTracker, 1);

 public:
  void handleExpr(Info info, LINSIFT_PARAMETER(handleExpr, 1) expression, Reaction) override {
    if (expression.getResult() != has(info, Disposition::FalseTest)) return;
    std::ostringstream expanded;
    expression.streamReconstructedExpression(expanded);
    fail(info, expanded.str());
  }
  void handleMessage(Info info, Outcome outcome, LINSIFT_PARAMETER(handleMessage, 2) message,
                     Reaction) override {
    if (is_failure(outcome)) fail(info, std::string(message));
  }
  void handleNonExpr(Info info, Outcome outcome, Reaction) override {
    if (is_failure(outcome)) fail(info, "it failed");
  }
  void handleUnexpectedExceptionNotThrown(Info info, Reaction) override {
    fail(info, "nothing was thrown");
  }
  void handleUnexpectedInflightException(Info info, const std::string& what, Reaction) override {
    fail(info, "it threw " + what);
  }
  void handleIncomplete(Info info) override { fail(info, "it threw"); }

  auto acquireGeneratorTracker(Name name, Line line)
      -> decltype(std::declval<Capture>().acquireGeneratorTracker(name, line)) override {
    linsift::require(false, "GENERATE cannot be used in an operation");
    __builtin_unreachable();
  }
  bool sectionStarted(LINSIFT_PARAMETER(sectionStarted, 0),
                      LINSIFT_PARAMETER(sectionStarted, 1)) override {
    return true;
  }
  bool lastAssertionPassed() override { return true; }
  void assertionPassed() override {}
  void exceptionEarlyReported() override {}
  std::string getCurrentTestName() const override { return ""; }
  decltype(std::declval<Capture>().getLastResult()) getLastResult() const override {
    return nullptr;
  }
  LINSIFT_IGNORE(sectionEnded)
  LINSIFT_IGNORE(sectionEndedEarly)
  LINSIFT_IGNORE(pushScopedMessage)
  LINSIFT_IGNORE(popScopedMessage)
  LINSIFT_IGNORE(emplaceUnscopedMessage)
  LINSIFT_IGNORE(handleFatalErrorCondition)
#ifdef CATCH_CONFIG_ENABLE_BENCHMARKING
  LINSIFT_IGNORE(benchmarkPreparing)
  LINSIFT_IGNORE(benchmarkStarting)
  LINSIFT_IGNORE(benchmarkEnded)
  LINSIFT_IGNORE(benchmarkFailed)
#endif

 private:
  using Disposition = decltype(std::decay_t<Info>::resultDisposition);

  static bool has(Info info, Disposition flag) { return (info.resultDisposition & flag) != 0; }
  static bool is_failure(Outcome outcome) { return (outcome & Outcome::FailureBit) != 0; }
  static void fail(Info info, const std::string& detail) {
    linsift::require(has(info, Disposition::SuppressFail), catch2_place(info) + ": " + detail);
  }
};

#undef LINSIFT_IGNORE
#undef LINSIFT_PARAMETER

template <class Late, class Context = Catch::IMutableContext,
          class Handler = Catch::AssertionHandler>
void relay_catch2() {
  if constexpr (requires(Context & context) { context.setRunner(nullptr); }) {
    Context& context = Catch::linsift_context<Context>();
    context.setResultCapture(new Catch2Relay<std::decay_t<decltype(*context.getResultCapture())>>);
  } else {
    constexpr bool kTooLate = requires { sizeof(Handler); };
    static_assert(!kTooLate, "linsift: include Catch2 3 before linsift, or assertions are lost");
  }
}

}  // namespace linsift::detail

#endif
