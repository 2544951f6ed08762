// Wraps the user's factories, operations, generators and hooks in the interfaces of erased.h.
//
// In the explore build this is instrumented like the user's code, so an operation's path is short.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "linsift/convert.h"
#include "linsift/detail/erased.h"
#include "linsift/gen.h"

namespace linsift::detail {

// std::invoke, without the weight of <functional>.
template <class F, class T, class... Args>
decltype(auto) call_on(F& function, T& object, Args&&... args) {
  if constexpr (std::is_member_function_pointer_v<F>) {
    return (object.*function)(std::forward<Args>(args)...);
  } else if constexpr (std::is_member_object_pointer_v<F>) {
    return (object.*function);
  } else {
    return function(object, std::forward<Args>(args)...);
  }
}

// Never called. The static keeps the linker from folding it with another type's.
template <class T>
const void* type_marker(T* object) {
  static char unique;
  return object != nullptr ? nullptr : &unique;
}

template <class F, class T>
concept MakesValue = std::same_as<std::remove_cv_t<std::invoke_result_t<F&>>, T>;
template <class F, class T>
concept MakesOwner = requires(F& make) {
  { make().get() } -> std::convertible_to<T*>;
  requires !std::is_reference_v<decltype(make())>;
};

template <class T, class F>
class TypedFactory final : public Factory {
 public:
  explicit TypedFactory(F function) : function_(std::move(function)) {
    type_marker = reinterpret_cast<std::uintptr_t>(&detail::type_marker<T>);
  }

  Instance make() override {
    if constexpr (MakesValue<F, T>) {
      T* const object = new T(function_());
      return {object, object};
    } else if constexpr (std::same_as<Made, std::unique_ptr<T>>) {
      T* const object = function_().release();
      return {object, object};
    } else {
      Made* const owner = new Made(function_());
      return {static_cast<T*>(owner->get()), owner};
    }
  }

  void destroy(Instance instance) override {
    if constexpr (MakesValue<F, T> || std::same_as<Made, std::unique_ptr<T>>) {
      std::default_delete<T>()(static_cast<T*>(instance.owner));
    } else {
      delete static_cast<Made*>(instance.owner);
    }
  }

 private:
  using Made = std::invoke_result_t<F&>;
  F function_;
};

enum class Purpose : std::uint8_t { kInvariant, kHook, kProgram };

template <Purpose kPurpose, class T, class F>
class TypedRoutine final : public Routine {
 public:
  explicit TypedRoutine(F function) : function_(std::move(function)) {}

  bool run([[maybe_unused]] void* object) override {
    if constexpr (kPurpose == Purpose::kInvariant) {
      return static_cast<bool>(detail::call_on(function_, *static_cast<T*>(object)));
    } else if constexpr (kPurpose == Purpose::kHook) {
      static_cast<void>(detail::call_on(function_, *static_cast<T*>(object)));
    } else {
      function_();
    }
    return true;
  }

 private:
  F function_;
};

template <class G>
concept Generates = std::same_as<G, Unique> || requires(const G& generator, Random& random) {
  requires !std::is_void_v<decltype(generator.draw(random))>;
};

template <class G>
struct DrawnBy {
  using Type = std::decay_t<decltype(std::declval<const G&>().draw(std::declval<Random&>()))>;
};
template <>
struct DrawnBy<Unique> {
  using Type = int;
};
template <class G>
using Drawn = typename DrawnBy<G>::Type;

template <class G>
class TypedDomain final : public Domain {
 public:
  explicit TypedDomain(G generator) : generator_(std::move(generator)) {}

  Value draw(Random& random) const override { return detail::encode(generator_.draw(random)); }

  std::vector<Value> shrink([[maybe_unused]] const Value& value) const override {
    if constexpr (requires(const Drawn<G>& item) { generator_.shrink(item); }) {
      return encode_all(generator_.shrink(detail::decode<Drawn<G>>(value)));
    } else {
      return {};
    }
  }

  std::vector<Value> all() const override {
    if constexpr (requires { generator_.linsift_all(); }) {
      return encode_all(generator_.linsift_all());
    } else {
      return {};
    }
  }

 private:
  template <class Items>
  static std::vector<Value> encode_all(const Items& items) {
    std::vector<Value> values;
    values.reserve(std::size(items));
    for (const Drawn<G>& item : items) values.push_back(detail::encode(item));
    return values;
  }

  G generator_;
};

// The caller owns it.
template <class G>
const Domain* new_domain(G generator) {
  return new TypedDomain<G>(std::move(generator));
}
inline const Domain* new_domain(Unique) { return nullptr; }

template <class... Ts>
struct Types {};

// A callable's parameters, for those that are neither overloaded nor templates.
template <class R, class C, class... Ps>
Types<Ps...> parameters(R (C::*)(Ps...));
template <class R, class C, class... Ps>
Types<Ps...> parameters(R (C::*)(Ps...) const);
template <class R, class... Ps>
Types<Ps...> parameters(R (*)(Ps...));
template <class First, class... Ps>
Types<Ps...> without_first(Types<First, Ps...>);

// Those after the container; void if they cannot be told.
template <class F>
auto own_parameters() {
  if constexpr (std::is_member_function_pointer_v<F>) {
    if constexpr (requires(F f) { detail::parameters(f); }) {
      return decltype(detail::parameters(std::declval<F>())){};
    }
  } else if constexpr (requires(F f) { detail::without_first(detail::parameters(f)); }) {
    return decltype(detail::without_first(detail::parameters(std::declval<F>()))){};
  } else if constexpr (requires { detail::without_first(detail::parameters(&F::operator())); }) {
    return decltype(detail::without_first(detail::parameters(&F::operator()))){};
  }
}

// An argument is decoded as the parameter's own type where that can hold what the generator draws,
// so that a value out of its range is refused and not cut down, and a smart pointer is made.
template <class Parameter, class V>
inline constexpr bool kHolds = HasFromValue<Parameter> ||
                               (std::integral<Parameter> && std::integral<V> &&
                                !std::same_as<Parameter, bool> && Decodable<Parameter>) ||
                               (CString<Parameter> && StringLike<V>);
template <class Item, class V>
inline constexpr bool kPointerHolds = std::same_as<Item, V> || kHolds<Item, V>;
template <class Item, class V>
inline constexpr bool kHolds<std::unique_ptr<Item>, V> =
    HasFromValue<std::unique_ptr<Item>> || kPointerHolds<std::remove_const_t<Item>, V>;
template <class Item, class V>
inline constexpr bool kHolds<std::shared_ptr<Item>, V> =
    HasFromValue<std::shared_ptr<Item>> || kPointerHolds<std::remove_const_t<Item>, V>;

template <class Parameter, class V>
using Passed = std::conditional_t<kHolds<Parameter, V>, Parameter, V>;

template <class Parameters, class... Vs>
struct PassedTypes {
  using Type = Types<Vs...>;
};
template <class... Ps, class... Vs>
requires(sizeof...(Ps) == sizeof...(Vs)) struct PassedTypes<Types<Ps...>, Vs...> {
  using Type = Types<Passed<std::decay_t<Ps>, Vs>...>;
};

// What a `V&` or `V*` parameter hands back; void for any other parameter.
template <class Parameter>
using Output = std::conditional_t<
    std::is_lvalue_reference_v<Parameter>, std::remove_reference_t<Parameter>,
    std::conditional_t<std::is_pointer_v<Parameter>, std::remove_pointer_t<Parameter>, void>>;

// Makes `std::optional<V> f(T&, In...)` of `bool f(T&, In..., V&)`, and `V f(T&, In...)` of a void
// one.
template <class T, class F, class Last, class... In>
struct ReturningOutput {
  auto operator()(T& object, In... args) {
    Output<Last> output{};
    const auto call = [&]() -> decltype(auto) {
      if constexpr (std::is_pointer_v<Last>) {
        return detail::call_on(function, object, std::forward<In>(args)..., &output);
      } else {
        return detail::call_on(function, object, std::forward<In>(args)..., output);
      }
    };
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      return output;
    } else {
      return call() ? std::optional<Output<Last>>(std::move(output)) : std::nullopt;
    }
  }
  F function;
};

// The ReturningOutput for an F whose last parameter is an output, and whose others have a generator
// each; otherwise F itself.
template <class T, class F, class Parameters, class Indices>
struct Adapted {
  using Type = F;
};
template <class T, class F, class... Ps, std::size_t... kAt>
requires(sizeof...(Ps) ==
         sizeof...(kAt) + 1) struct Adapted<T, F, Types<Ps...>, std::index_sequence<kAt...>> {
  template <std::size_t kIndex>
  using Parameter = std::tuple_element_t<kIndex, std::tuple<Ps...>>;
  using Last = Parameter<sizeof...(kAt)>;
  static constexpr bool kIsOutput = !std::is_const_v<Output<Last>> &&
                                    std::is_default_constructible_v<Output<Last>> &&
                                    !std::is_invocable_v<F&, T&, Parameter<kAt>...> && requires {
    requires std::is_void_v<std::invoke_result_t<F&, T&, Ps...>> ||
        std::same_as < std::invoke_result_t<F&, T&, Ps...>,
    bool > ;
  };
  using Type = std::conditional_t<kIsOutput, ReturningOutput<T, F, Last, Parameter<kAt>...>, F>;
};

// What is converted with no allocation and none of the user's code.
template <class R>
inline constexpr bool kScalar = std::is_void_v<R> || std::is_integral_v<R>;
template <class I>
inline constexpr bool kScalar<std::optional<I>> = std::is_integral_v<I>;

template <class T, class F, class... Args>
class TypedBody final : public Body {
 public:
  using Result = std::decay_t<std::invoke_result_t<F&, T&, Args...>>;

  explicit TypedBody(F function) : function_(std::move(function)) {}

  void invoke(void* object, Invocation& invocation) override {
    run(*static_cast<T*>(object), invocation, std::index_sequence_for<Args...>());
  }

  void admit([[maybe_unused]] const Value* args) const override {
    (static_cast<void>(detail::decode<Args>(*args++)), ...);
  }

 private:
  template <std::size_t... kAt>
  void run(T& object, Invocation& invocation, std::index_sequence<kAt...>) {
    [[maybe_unused]] const Value* const args = invocation.args;
    if constexpr (kScalar<Result> && (kScalar<Args> && ...)) {
      run_scalar(object, invocation, detail::decode<Args>(args[kAt])...);
    } else {
      // What owns memory is made and destroyed inside the operation, on the heap that it uses.
      invocation.begin();
      if constexpr (std::is_void_v<Result>) {
        detail::call_on(function_, object, detail::decode<Args>(args[kAt])...);
      } else {
        invocation.keep(
            detail::encode(detail::call_on(function_, object, detail::decode<Args>(args[kAt])...)));
      }
      invocation.end();
    }
  }

  void run_scalar(T& object, Invocation& invocation, Args... args) {
    invocation.begin();
    if constexpr (std::is_void_v<Result>) {
      detail::call_on(function_, object, std::move(args)...);
      invocation.end();
    } else {
      const Result result = detail::call_on(function_, object, std::move(args)...);
      invocation.end();
      if constexpr (std::is_integral_v<Result>) {
        invocation.give(result);
      } else if (result.has_value()) {
        invocation.give(*result);
      }
    }
  }

  F function_;
};

}  // namespace linsift::detail
