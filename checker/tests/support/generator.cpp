// Simulates threads, and reads the tests' shorthand.
#include "support/generator.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "linsift/random.h"
#include "text/value_text.h"

namespace linsift::checker::reference {
namespace {

class Simulation {
 public:
  Simulation(const Model& model, const Shape& shape, std::uint64_t seed)
      : model_(model), shape_(shape), random_(seed), state_(model.start()) {}

  // In turn, each thread calls, takes effect or returns.
  History run() {
    std::vector<Thread> threads(shape_.threads);
    for (Thread& thread : threads) thread.id = next_thread_++;
    for (std::int64_t now = 0; wants_more() || running_ > 0; ++now) {
      Thread& thread = threads[random_.below(threads.size())];
      if (!thread.operation) {
        if (wants_more()) call(thread, now / shape_.tick);
      } else if (chance(shape_.pending / 2)) {
        abandon(thread);
      } else if (!thread.took_effect) {
        take_effect(thread);
      } else {
        history_.operations[*thread.operation].ret = now / shape_.tick;
        finish(thread);
      }
    }
    for (int i = 0; i < shape_.damage; ++i) damage();
    if (shape_.edges) trade_times_for_edges();
    if (shape_.shuffled && !shape_.edges)
      std::ranges::stable_sort(history_.operations, std::greater(), &Operation::call);
    for (std::uint32_t i = 0; i < history_.operations.size(); ++i)
      history_.operations[i].line = i + 1;
    return std::move(history_);
  }

 private:
  struct Thread {
    std::int32_t id = 0;
    std::optional<std::size_t> operation;
    bool took_effect = false;
  };

  bool wants_more() const { return std::ssize(history_.operations) < shape_.operations; }
  bool chance(int thousandths) { return static_cast<int>(random_.below(1000)) < thousandths; }

  bool keyed() const { return model_.real().specification().per_key() != nullptr; }

  Value value() {
    if (shape_.odd_values && chance(300))
      return std::vector<Value>{nullptr, false, "a", "b"}[random_.below(4)];
    if (shape_.values > 0) return 1 + random_.below(shape_.values);
    return ++made_ * 7919 % 1'000'003;  // Distinct, and in no order.
  }

  std::vector<Value> arguments(const Signature& signature) {
    const Value key = 1 + random_.below(shape_.keys);
    const Family family = model_.family();
    if (family == Family::kCounter || family == Family::kSemaphore)
      return std::vector<Value>(signature.arity, 1 + random_.below(2));
    if (family == Family::kMultiRegister) {
      const Value read = Value::list({"read", 1 + random_.below(shape_.keys), nullptr});
      return {chance(400) ? Value::list({read})
                          : Value::list({Value::list({"write", key, value()}), read})};
    }
    std::vector<Value> args;
    if (keyed() && signature.arity > 0) args.push_back(key);
    if (signature.name == "cas" && chance(500)) args.push_back(state_[0]);
    while (args.size() < signature.arity) {
      args.push_back(family == Family::kKv ? Value(to_string(value())) : value());
    }
    return args;
  }

  const Signature& pick() {
    std::span<const Signature> all = model_.real().specification().signatures();
    while (keyed() && !shape_.overall && all.back().arity == 0) all = all.first(all.size() - 1);
    if (std::ssize(history_.operations) < shape_.fill && all[0].name.starts_with("push"))
      return all[0];
    const auto is_look = [](const Signature& each) {
      return each.name == "peek" || each.name == "size" || each.name == "empty";
    };
    const bool look = chance(shape_.looks) && std::ranges::any_of(all, is_look);
    while (true) {
      const Signature& signature = all[random_.below(all.size())];
      if (is_look(signature) == look) return signature;
    }
  }

  void call(Thread& thread, std::int64_t now) {
    const Signature& signature = pick();
    thread.operation = history_.operations.size();
    Operation& operation = history_.operations.emplace_back();
    operation.args = Arguments(arguments(signature));
    operation.name = history_.intern(signature.name);
    operation.thread = thread.id;
    operation.call = now;
    operation.unchecked = chance(shape_.flagged);
    operation.may_fail = chance(shape_.flagged);
    ++running_;
  }

  void take_effect(Thread& thread) {
    Operation& operation = history_.operations[*thread.operation];
    const std::string& name = history_.name_of(operation);
    thread.took_effect = true;
    if (operation.may_fail && Model::is_failure(name, false) && chance(500)) {
      operation.result = Model::is_failure(name, nullptr) ? Value() : Value(false);
      return;
    }
    std::vector<Effect> effects =
        model_.step(state_, name, operation.args.span(), operation.thread);
    if (effects.empty()) {
      thread.took_effect = false;
      return abandon(thread);
    }
    Effect& effect = effects[random_.below(effects.size())];
    operation.result = operation.unchecked ? Value(0) : effect.result;
    state_ = std::move(effect.next);
  }

  void abandon(Thread& thread) {
    Operation& operation = history_.operations[*thread.operation];
    operation.pending = true;
    operation.blocked = shape_.blocked && !thread.took_effect;
    operation.result = {};
    thread.id = next_thread_++;
    finish(thread);
  }

  void finish(Thread& thread) {
    thread = {thread.id, std::nullopt};
    --running_;
  }

  // Gives an operation the result of one nearby with its name, or turns its own around.
  void damage() {
    std::vector<Operation>& all = history_.operations;
    for (int tries = 0; tries < 20; ++tries) {
      const std::size_t at = random_.below(all.size());
      Operation& victim = all[at];
      Operation& other = all[(at + random_.below(12)) % all.size()];
      if (victim.pending || other.pending) continue;
      if (victim.name == other.name && victim.result != other.result &&
          victim.result != Value(true)) {
        chance(500) ? std::swap(victim.result, other.result) : void(victim.result = other.result);
        return;
      }
      if (victim.result.kind() == Value::Kind::kBool && chance(300)) {
        victim.result = !victim.result.as_bool();
        return;
      }
      if (victim.result.kind() == Value::Kind::kInteger && chance(200)) {
        victim.result = chance(500) ? Value() : value();
        return;
      }
    }
  }

  void trade_times_for_edges() {
    std::vector<Operation>& all = history_.operations;
    for (std::uint32_t a = 0; a < all.size(); ++a) {
      for (std::uint32_t b = 0; b < all.size(); ++b) {
        if (!all[a].pending && all[a].ret < all[b].call && chance(600))
          history_.edges.push_back({a, b});
      }
    }
    for (Operation& operation : all) {
      operation.call /= 16;
      operation.ret /= 16;
    }
  }

  const Model& model_;
  Shape shape_;
  Random random_;
  Contents state_;
  History history_;
  int running_ = 0;
  std::int32_t next_thread_ = 0;
  std::int64_t made_ = 0;
};

Value value_of(const std::string& word) {
  std::int64_t number = 0;
  if (absl::SimpleAtoi(word, &number)) return number;
  if (word == "true" || word == "false") return word == "true";
  return word == "null" ? Value() : Value(word);
}

}  // namespace

History draw(const Model& model, const Shape& shape, std::uint64_t seed) {
  return Simulation(model, shape, seed).run();
}

History draw_any(const Model& model, int most, std::uint64_t seed) {
  Random random(~seed);
  const auto below = [&](int bound) { return static_cast<int>(random.below(bound)); };
  const Shape shape = {.operations = most - below(most / 2),
                       .threads = 1 + below(4),
                       .values = below(2) * (1 + below(3)),
                       .tick = below(3) == 0 ? 2 + below(5) : 1,
                       .pending = below(2) * 2400 / std::max(most, 10),
                       .flagged = below(4) == 0 ? 1200 / most : 0,
                       .looks = below(2) * 250,
                       .fill = below(2) * most / 4,
                       .damage = below(4),
                       .edges = below(8) == 0,
                       .blocked = below(6) == 0,
                       .odd_values = below(10) == 0,
                       .shuffled = below(4) == 0,
                       .overall = below(2) == 0};
  return draw(model, shape, seed);
}

History written(std::string_view text) {
  History history;
  for (const absl::string_view entry : absl::StrSplit(std::string(text), ';')) {
    std::vector<std::string> words = absl::StrSplit(entry, ' ', absl::SkipEmpty());
    Operation operation;
    operation.line = static_cast<std::uint32_t>(history.operations.size() + 1);
    operation.call = 10 * operation.line;
    operation.ret = operation.call + 5;
    if (words[0].find('@') != std::string::npos) {
      const std::vector<std::string> parts = absl::StrSplit(words[0], absl::ByAnyChar("@-"));
      operation.thread = std::stoi(parts[0]);
      operation.call = std::stoll(parts[1]);
      operation.ret = parts.size() > 2 ? std::stoll(parts[2]) : 0;
      words.erase(words.begin());
    }
    operation.blocked = std::erase(words, "blocked") > 0;
    operation.pending = std::erase(words, "pending") > 0 || operation.blocked;
    operation.may_fail = std::erase(words, "may_fail") > 0;
    operation.unchecked = std::erase(words, "unchecked") > 0;
    const auto arrow = std::ranges::find(words, "->");
    if (arrow != words.end()) operation.result = value_of(words.back());
    std::vector<Value> args;
    std::transform(words.begin() + 1, arrow, std::back_inserter(args), value_of);
    operation.args = Arguments(args);
    operation.name = history.intern(words[0]);
    history.operations.push_back(operation);
  }
  return history;
}

std::string listing(const History& history) {
  std::string text;
  for (const Operation& each : history.operations) {
    absl::StrAppend(&text, "\n", each.line, ": ", each.thread, "@", each.call, "-", each.ret, " ",
                    histories::operation_text(history, each), each.may_fail ? " may_fail" : "",
                    each.unchecked ? " unchecked" : "");
  }
  for (const History::Edge& edge : history.edges)
    absl::StrAppend(&text, " ", edge.before, "<", edge.after);
  return text;
}

}  // namespace linsift::checker::reference
