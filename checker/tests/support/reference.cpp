// What each operation does.
#include "support/reference.h"

#include <algorithm>
#include <map>

#include "models/catalog.h"

namespace linsift::checker::reference {
namespace {

using Cells = std::map<Value, Value>;

Cells cells_of(const Contents& state) {
  Cells cells;
  for (std::size_t i = 0; i < state.size(); i += 2) cells[state[i]] = state[i + 1];
  return cells;
}

Contents contents_of(const Cells& cells) {
  Contents state;
  for (const auto& [key, value] : cells) state.insert(state.end(), {key, value});
  return state;
}

std::vector<Effect> done(const Contents& next) { return {{nullptr, next}, {true, next}}; }

std::vector<Effect> step_keyed(Family family, const Contents& state, std::string_view name,
                               std::span<const Value> args) {
  Cells cells = cells_of(state);
  if (name == "size") return {{cells.size(), state}};
  if (name == "empty") return {{cells.empty(), state}};
  if (name == "clear") return done({});
  if (name == "txn") {
    std::vector<Value> result;
    for (const Value& step : args[0].as_list()) {
      const std::span<const Value> parts = step.as_list();
      if (parts[0] == "write") cells[parts[1]] = parts[2];
      result.push_back(Value::list({parts[0], parts[1], cells[parts[1]]}));
    }
    std::vector<Effect> effects = {{Value::list(result), contents_of(cells)}};
    if (effects[0].result == args[0]) effects.push_back({nullptr, effects[0].next});
    return effects;
  }
  const Value& key = args[0];
  const bool present = cells.contains(key);
  const Value value = present ? cells[key] : family == Family::kKv ? Value("") : Value();
  if (name == "get" && value == "") return {{value, state}, {nullptr, state}};
  if (name == "get") return {{value, state}};
  if (name == "contains") return {{present, state}};
  if (name == "erase") {
    cells.erase(key);
    return {{present, contents_of(cells)}};
  }
  if (name == "insert") {
    cells.emplace(key, args.back());
    return {{!present, contents_of(cells)}};
  }
  cells[key] = name == "put" ? args[1] : std::string(value.as_string()).append(args[1].as_string());
  return done(contents_of(cells));
}

// The state is a null for each permit.
std::vector<Effect> step_semaphore(Contents state, std::string_view name,
                                   std::span<const Value> args) {
  if (name == "available") return {{state.size(), state}};
  const std::size_t count = args.empty() ? 1 : args[0].as_integer();
  if (name == "acquire" && count > state.size()) return {{false, state}};
  state.resize(name == "acquire" ? state.size() - count : state.size() + count);
  return done(state);
}

// The state is "reader" or "writer" for each holder.
std::vector<Effect> step_rw_lock(Contents state, std::string_view name) {
  const Value holder = name.ends_with("shared") ? "reader" : "writer";
  if (name.starts_with("unlock")) {
    if (std::ranges::count(state, holder) == 0) return {{false, state}};
    state.pop_back();
    return done(state);
  }
  const auto excludes = [&](const Value& other) { return other == "writer" || holder == "writer"; };
  if (std::ranges::any_of(state, excludes)) return {{false, state}};
  state.push_back(holder);
  return done(state);
}

// The state is whether it is closed, then the items.
std::vector<Effect> step_channel(const Contents& state, std::size_t capacity, std::string_view name,
                                 std::span<const Value> args) {
  const bool closed = state[0].as_bool();
  const std::size_t size = state.size() - 1;
  Contents next = state;
  if (name == "size") return {{size, state}};
  if (name == "empty") return {{size == 0, state}};
  if (name == "closed") return {{closed, state}};
  if (name == "close") {
    next[0] = true;
    std::vector<Effect> effects = done(next);
    if (closed) effects.push_back({false, state});
    return effects;
  }
  const bool sends = name.ends_with("send");
  if (sends && !closed && (capacity == 0 || size < capacity)) {
    next.push_back(args[0]);
    return done(next);
  }
  if (!sends && size > 0) {
    next.erase(next.begin() + 1);
    return {{state[1], next}};
  }
  if (!closed && !name.starts_with("try_")) return {};
  return {{sends ? Value(false) : Value(), state}};
}

}  // namespace

Model::Model(std::string_view name, const Value& init)
    : real_(model_by_name(name, init).value()),
      identity_(real_.specification().identity()),
      init_(init) {}

Contents Model::start() const {
  if (family() == Family::kRegister) return {init_};
  if (family() == Family::kCounter) return {init_.is_null() ? 0 : init_};
  if (family() == Family::kMutex) return {init_ == Value(true)};
  if (family() == Family::kSemaphore) return Contents(init_.is_null() ? 0 : init_.as_integer());
  Contents state;
  if (family() == Family::kChannel) state.emplace_back(false);
  Cells cells;
  for (const Value& item : init_.is_null() ? std::span<const Value>() : init_.as_list()) {
    if (family() == Family::kSet) {
      cells[item] = item;
    } else if (family() == Family::kMap || family() == Family::kKv ||
               family() == Family::kMultiRegister) {
      cells[item.as_list()[0]] = item.as_list()[1];
    } else {
      state.push_back(family() == Family::kPerProducerQueue ? Value::list({-1, item}) : item);
    }
  }
  return cells.empty() ? state : contents_of(cells);
}

bool Model::is_failure(std::string_view name, const Value& result) {
  if (name == "send" || name == "receive") return false;
  const bool returns_nothing = name.starts_with("push") || name == "write" || name == "put" ||
                               name == "append" || name == "acquire" || name == "release" ||
                               name == "txn" || name == "clear" || name == "close" ||
                               name == "try_send" || name.find("lock") != name.npos;
  return result == Value(false) || (result.is_null() && !returns_nothing);
}

std::vector<Effect> Model::step(const Contents& state, std::string_view name,
                                std::span<const Value> args, std::int32_t thread) const {
  switch (family()) {
    case Family::kRegister:
      if (name == "read") return {{state[0], state}};
      if (name == "write") return done({args[0]});
      return {state[0] == args[0] ? Effect{true, {args[1]}} : Effect{false, state}};
    case Family::kCounter:
      return {{state[0], {state[0].as_integer() + (name == "add" ? args[0].as_integer() : 0)}}};
    case Family::kMutex:
      if (state[0] == Value(name == "acquire")) return {{false, state}};
      return done({name == "acquire"});
    case Family::kSemaphore:
      return step_semaphore(state, name, args);
    case Family::kRwLock:
      return step_rw_lock(state, name);
    case Family::kChannel:
      return step_channel(state, identity_.bound, name, args);
    case Family::kSet:
    case Family::kMap:
    case Family::kKv:
    case Family::kMultiRegister:
      return step_keyed(family(), state, name, args);
    default:
      return step_collection(state, name, args, thread);
  }
}

bool Model::can_give(const Contents& state, std::string_view name, std::size_t index) const {
  switch (family()) {
    case Family::kBag:
      return true;
    case Family::kKQueue:
      return index < identity_.bound;
    case Family::kSmallestFirst:
      return state[index] == *std::ranges::min_element(state);
    case Family::kLargestFirst:
      return state[index] == *std::ranges::max_element(state);
    case Family::kPerProducerQueue:
      return std::none_of(state.begin(), state.begin() + index, [&](const Value& older) {
        return older.as_list()[0] == state[index].as_list()[0];
      });
    case Family::kWorkStealingDeque:
      return index == (name == "steal" ? 0 : state.size() - 1);
    default:
      return index == (family() == Family::kStack || name == "pop_back" ? state.size() - 1 : 0);
  }
}

std::vector<Effect> Model::step_collection(const Contents& state, std::string_view name,
                                           std::span<const Value> args, std::int32_t thread) const {
  const bool tagged = family() == Family::kPerProducerQueue;
  if (name == "size") return {{state.size(), state}};
  if (name == "empty") return {{state.empty(), state}};
  if (name.starts_with("push")) {
    if (family() != Family::kKQueue && identity_.bound != 0 && state.size() == identity_.bound) {
      return {{false, state}};
    }
    Contents next = state;
    next.insert(name == "push_front" ? next.begin() : next.end(),
                tagged ? Value::list({thread, args[0]}) : args[0]);
    return done(next);
  }
  if (state.empty()) return {{nullptr, state}};
  std::vector<Effect> effects;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (!can_give(state, name, i)) continue;
    effects.push_back({tagged ? state[i].as_list()[1] : state[i], state});
    if (name != "peek") effects.back().next.erase(effects.back().next.begin() + i);
  }
  return effects;
}

std::vector<Model> all_models() {
  std::vector<Model> models;
  for (const char* name : {"queue",
                           "queue(2)",
                           "stack",
                           "stack(2)",
                           "deque",
                           "priority-queue",
                           "priority-queue(largest)",
                           "set",
                           "map",
                           "register",
                           "counter",
                           "bag",
                           "per-producer-queue",
                           "k-queue(2)",
                           "mutex",
                           "kv",
                           "multi-register",
                           "work-stealing-deque",
                           "semaphore",
                           "rw-lock",
                           "channel",
                           "channel(1)"}) {
    models.emplace_back(name);
  }
  models.emplace_back("queue", Value::list({2, 1}));
  models.emplace_back("set", Value::list({1}));
  models.emplace_back("map", Value::list({Value::list({1, 2})}));
  models.emplace_back("register", 1);
  models.emplace_back("semaphore", 2);
  models.emplace_back("channel(2)", Value::list({1}));
  return models;
}

}  // namespace linsift::checker::reference
