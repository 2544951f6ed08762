// Erases the types of a custom model, so that compiled code can run it. Not for users.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "linsift/any_model.h"
#include "linsift/convert.h"
#include "linsift/step.h"
#include "linsift/value.h"

namespace linsift::detail {

struct ModelOperation {
  std::string name;
  std::size_t arity = 0;
  bool returns_nothing = false;
  std::function<Value(Step&, void* state, const Value* args)> run;
  void (*admit)(const Value* args) = nullptr;  // Throws if they are not of the operation's types.
};

struct CustomModel {
  std::shared_ptr<const void> initial;
  void* (*copy)(const void*) = nullptr;
  void (*assign)(void* to, const void* from) = nullptr;
  void (*destroy)(void*) = nullptr;
  bool (*equal)(const void*, const void*) = nullptr;
  // Adds the state's size to `bytes`. It need not tell states apart.
  std::uint64_t (*digest)(const void*, std::size_t& bytes) = nullptr;
  Value (*show)(const void*) = nullptr;  // Null if the state's type has no text.
  std::vector<ModelOperation> operations;
};

// Throws std::invalid_argument if two operations have one name and one argument count.
AnyModel compile(CustomModel model);

template <class T>
concept StateRange = requires(const T& range) {
  typename T::value_type;
  range.begin() != range.end();
}
&&!std::same_as<T, typename T::value_type>;

template <class T>
concept StatePair = requires(const T& pair) {
  typename T::first_type;
  pair.second;
};

template <class T>
std::uint64_t digest_state(const T& state, std::size_t& bytes) {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  if constexpr (std::integral<T>) {
    return static_cast<std::uint64_t>(state);
  } else if constexpr (StatePair<T>) {
    return digest_state(state.first, bytes) * kOdd + digest_state(state.second, bytes);
  } else if constexpr (StateRange<T>) {
    constexpr bool kUnordered = requires { typename T::hasher; };
    constexpr bool kHasNodes = !requires { state.begin() + 1; };
    std::uint64_t digest = 1;
    for (const typename T::value_type& item : state) {
      bytes += sizeof(item) + (kHasNodes ? 48 : 0);
      digest = digest * (kUnordered ? 1 : kOdd) + digest_state(item, bytes);
    }
    return digest;
  } else {
    return 0;
  }
}

template <class T>
constexpr bool can_show_state() {
  if constexpr (Encodable<T>) {
    return true;
  } else if constexpr (StatePair<T>) {
    return can_show_state<typename T::first_type>() && can_show_state<typename T::second_type>();
  } else if constexpr (StateRange<T>) {
    return can_show_state<typename T::value_type>();
  } else {
    return false;
  }
}

template <class T>
Value show_state(const T& state) {
  if constexpr (Encodable<T>) {
    return detail::encode(state);
  } else if constexpr (StatePair<T>) {
    return Value::list({show_state(state.first), show_state(state.second)});
  } else {
    std::vector<Value> items;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): a state need have no size().
    for (const typename T::value_type& item : state) items.push_back(show_state(item));
    return Value::list(std::move(items));
  }
}

template <class S>
CustomModel erase_state(S initial) {
  CustomModel model;
  model.initial = std::make_shared<const S>(std::move(initial));
  model.copy = [](const void* from) -> void* { return new S(*static_cast<const S*>(from)); };
  if constexpr (std::is_copy_assignable_v<S>) {
    model.assign = [](void* to, const void* from) {
      *static_cast<S*>(to) = *static_cast<const S*>(from);
    };
  }
  model.destroy = [](void* state) { delete static_cast<S*>(state); };
  model.equal = [](const void* a, const void* b) -> bool {
    return *static_cast<const S*>(a) == *static_cast<const S*>(b);
  };
  model.digest = [](const void* state, std::size_t& bytes) {
    bytes += sizeof(S);
    return digest_state(*static_cast<const S*>(state), bytes);
  };
  if constexpr (can_show_state<S>()) {
    model.show = [](const void* state) { return show_state(*static_cast<const S*>(state)); };
  }
  return model;
}

// An operation's result and parameters. These are declared for their types only.
template <class R, class... Params>
struct ModelShape {};
template <class R, class... Params>
ModelShape<R, Params...> model_shape(R (*)(Params...));
template <class R, class Class, class... Params>
ModelShape<R, Params...> model_shape(R (Class::*)(Params...));
template <class R, class Class, class... Params>
ModelShape<R, Params...> model_shape(R (Class::*)(Params...) const);
template <class S, class R, class... Params>
ModelShape<R, S&, Params...> with_state(ModelShape<R, Params...>);

// A generic lambda may have `auto` for the state alone.
template <class S, class F>
auto shape_of_operation() {
  if constexpr (std::is_member_function_pointer_v<F>) {
    return decltype(with_state<S>(model_shape(F())))();
  } else if constexpr (std::is_pointer_v<F>) {
    return decltype(model_shape(F()))();
  } else if constexpr (requires { &F::operator(); }) {
    return decltype(model_shape(&F::operator()))();
  } else if constexpr (requires { &F::template operator()<S>; }) {
    return decltype(model_shape(&F::template operator()<S>))();
  } else {
    static_assert(sizeof(F) == 0, "linsift: a model's operation must name its arguments' types");
  }
}

// `run` takes (Step&, S&, Args...).
template <class S, class R, class... Args, class F>
ModelOperation erase_steps(std::string name, F run) {
  static_assert((Decodable<Args> && ...),
                "linsift: a model's argument needs from_value(const linsift::Value&, V&)");
  static_assert(std::is_void_v<R> || Encodable<R>,
                "linsift: a model's result needs linsift::Value to_value(const V&)");
  static constexpr auto kDecode = []([[maybe_unused]] const Value* next) {
    return std::tuple<std::decay_t<Args>...>{detail::decode<Args>(*next++)...};
  };
  return {
      std::move(name), sizeof...(Args), std::is_void_v<R>,
      [run = std::move(run)](Step& step, void* state, const Value* args) mutable {
        auto decoded = kDecode(args);
        const auto call = [&](std::decay_t<Args>&... each) {
          if constexpr (std::is_void_v<R>) {
            run(step, *static_cast<S*>(state), std::forward<Args>(each)...);
            return Value();
          } else {
            return detail::encode(run(step, *static_cast<S*>(state), std::forward<Args>(each)...));
          }
        };
        return std::apply(call, decoded);
      },
      [](const Value* args) { kDecode(args); }};
}

// Whether a parameter of type P is the state itself, and not a copy that a step would change in
// vain.
template <class P, class S>
concept StateParameter = std::is_lvalue_reference_v<P> && std::convertible_to<S&, P>;

template <class S, class F, class R, StateParameter<S> P, class... Args>
ModelOperation erase_operation(std::string name, F run, ModelShape<R, P, Args...>) {
  return erase_steps<S, R, Args...>(
      std::move(name), [run = std::move(run)](Step&, S& state, Args... args) mutable -> R {
        return std::invoke(run, state, std::forward<Args>(args)...);
      });
}

template <class S, class F, class R, StateParameter<S> P, class... Args>
ModelOperation erase_operation(std::string name, F run, ModelShape<R, Step&, P, Args...>) {
  return erase_steps<S, R, Args...>(std::move(name), std::move(run));
}

}  // namespace linsift::detail
