// Test: a container, its operations, and the model that they must be linearizable to.
//
//   linsift::Test<Stack> test("stack");
//   test.model(linsift::models::stack());
//   test.op("push", &Stack::push, linsift::gen::unique());
//   test.op("pop", &Stack::pop);
//   return linsift::run_main(argc, argv, test);
//
// With no model, the specification is the container itself, run on one thread.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "linsift/any_model.h"
#include "linsift/detail/adapters.h"
#include "linsift/detail/runnable.h"

namespace linsift {

// What Test::op() returns. It is good for as long as the test is.
class OperationBuilder {
 public:
  // The model's name for it, so that `try_pop` and `pop` can both be tested.
  OperationBuilder as(std::string_view model_name);
  // In the parallel part, all operations of one role are on one thread. No lock is added.
  OperationBuilder role(std::string_view name);
  // An empty or false result, with no effect, is allowed if the operation overlaps another.
  OperationBuilder may_fail();
  // Any result is allowed.
  OperationBuilder unchecked();
  // It waits where the model would answer empty or false.
  OperationBuilder blocking();
  // The model need not know it: it changes nothing that other operations can see, as a rehash or a
  // reclamation pass does not. Its result is not checked.
  OperationBuilder no_effect();
  // How often it is drawn, beside the default of 1. With 0 it is only for fixed scenarios.
  OperationBuilder weight(int share);

 private:
  template <class T>
  friend class Test;
  OperationBuilder(checker::Definition* definition, std::size_t index)
      : definition_(definition), index_(index) {}

  checker::Definition* definition_;
  std::size_t index_;
};

template <class T>
class Test : public detail::Runnable {
 public:
  explicit Test(std::string_view name, detail::Place place = detail::Place::here())
      : Runnable(name, place) {
    constexpr bool kMakeable = requires { T(); };
    static_assert(kMakeable, "linsift: this type has no default constructor, so pass a factory");
    if constexpr (kMakeable) use_factory([] { return T(); });
  }

  // `factory()` gives a new container: a std::unique_ptr<T>, a std::shared_ptr<T> or a T.
  template <class F>
  Test(std::string_view name, F factory, detail::Place place = detail::Place::here())
      : Runnable(name, place) {
    constexpr bool kMakes = detail::MakesValue<F, T> || detail::MakesOwner<F, T>;
    static_assert(kMakes, "linsift: a factory takes nothing and returns std::unique_ptr<T> or T");
    if constexpr (kMakes) use_factory(std::move(factory));
  }

  Test& model(const AnyModel& specification) {
    set_model(specification);
    return *this;
  }

  // `function` is a callable that takes a T& and then the arguments, or a pointer to a member.
  // There is one generator for each argument. A last parameter `V&` or `V*` with no generator is
  // the result: `bool try_pop(V&)` gives that V, or null if it returns false.
  template <class F, class... Generators>
  OperationBuilder op(std::string_view name, F function, Generators... generators) {
    constexpr bool kDraw = (detail::Generates<Generators> && ...);
    static_assert(kDraw, "linsift: a generator needs `V draw(linsift::Random&) const`");
    if constexpr (kDraw) {
      using Call = typename detail::Adapted<T, F, decltype(detail::own_parameters<F>()),
                                            std::index_sequence_for<Generators...>>::Type;
      using Parameters = decltype(detail::own_parameters<Call>());
      using Args = typename detail::PassedTypes<Parameters, detail::Drawn<Generators>...>::Type;
      return typed_op(name, Call{std::move(function)}, Args(), std::move(generators)...);
    } else {
      return {definition_, 0};
    }
  }

  // `bool check(T&)` runs after each of a scenario's three parts.
  template <class F>
  Test& invariant(F check) {
    constexpr bool kFits = std::is_invocable_r_v<bool, F&, T&>;
    static_assert(kFits, "linsift: an invariant is `bool f(T&)`");
    if constexpr (kFits) {
      add_invariant(new detail::TypedRoutine<detail::Purpose::kInvariant, T, F>(std::move(check)));
    }
    return *this;
  }

  // `void hook(T&)` runs on each thread, 0 included, before its first operation or after its last.
  template <class F>
  Test& on_thread_start(F hook) {
    add_thread_start(new_hook(std::move(hook)));
    return *this;
  }
  template <class F>
  Test& on_thread_end(F hook) {
    add_thread_end(new_hook(std::move(hook)));
    return *this;
  }

  // Adds a fixed scenario, run before the generated ones: "push(1) ; pop() | pop() ; pop()".
  Test& scenario(std::string_view text) {
    add_scenario(text);
    return *this;
  }

 private:
  template <class F>
  void use_factory(F factory) {
    set_factory(new detail::TypedFactory<T, F>(std::move(factory)));
  }

  template <class F>
  static detail::Routine* new_hook(F hook) {
    constexpr bool kFits = std::is_invocable_v<F&, T&>;
    static_assert(kFits, "linsift: a thread hook is `void f(T&)`");
    if constexpr (kFits) {
      return new detail::TypedRoutine<detail::Purpose::kHook, T, F>(std::move(hook));
    } else {
      return nullptr;
    }
  }

  template <class F, class... Args, class... Generators>
  OperationBuilder typed_op(std::string_view name, F function, detail::Types<Args...>,
                            Generators... generators) {
    constexpr bool kCalls = std::is_invocable_v<F&, T&, Args...>;
    constexpr bool kArgs = ((detail::Encodable<detail::Drawn<Generators>> &&
                             detail::Decodable<detail::Drawn<Generators>>)&&...);
    static_assert(kCalls, "linsift: an operation takes T&, then one argument for each generator");
    static_assert(kArgs, "linsift: this argument type needs to_value() and from_value()");
    if constexpr (kCalls && kArgs) {
      using Returned = std::decay_t<std::invoke_result_t<F&, T&, Args...>>;
      constexpr bool kResult = std::is_void_v<Returned> || detail::Encodable<Returned>;
      static_assert(kResult, "linsift: this result type needs `linsift::Value to_value(const V&)`");
      if constexpr (kResult) {
        constexpr auto kReturns = std::is_void_v<Returned>         ? detail::Returns::kNothing
                                  : std::is_same_v<Returned, bool> ? detail::Returns::kBool
                                                                   : detail::Returns::kOther;
        return {definition_,
                add_operation(name, new detail::TypedBody<T, F, Args...>(std::move(function)),
                              kReturns, {detail::new_domain(std::move(generators))...})};
      }
    }
    return {definition_, 0};
  }
};

}  // namespace linsift
