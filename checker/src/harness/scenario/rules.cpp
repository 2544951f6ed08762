#include "scenario/rules.h"

#include <algorithm>
#include <exception>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "linsift/random.h"
#include "models/machine.h"
#include "models/specification.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

// Whether only the thread that took it may release it, which the model does not know of.
bool has_holders(Family family) { return family == Family::kMutex || family == Family::kRwLock; }
bool is_lock(Family family) { return has_holders(family) || family == Family::kSemaphore; }

// Runs the model through every order of a scenario's actions.
class Orders {
 public:
  Orders(const Definition& definition, const Scenario& scenario, Waiting waiting)
      : model_(definition.model->specification()), machine_(model_.machine()), waiting_(waiting) {
    // What a collection enables depends on its size alone, so equal items merge most states.
    const Family family = model_.identity().family;
    const bool by_size =
        (family >= Family::kQueue && family <= Family::kKQueue) || family == Family::kChannel;
    // A waiting writer may hold back readers, so the model cannot say who waits rightly.
    if (family == Family::kRwLock) waiting_ = Waiting::kMustEnd;
    scenario.for_each([&](const Action& action, int thread) {
      const OperationDefinition& operation = definition.operations[action.operation];
      if (operation.no_effect) return actions_.push_back({&operation, {}});
      const std::size_t code = model_.find(operation.model_name, action.args.size()).value();
      const std::span<const Value> args =
          by_size ? std::span(&same_item_, action.args.size()) : std::span(action.args);
      actions_.push_back(
          {&operation, machine_->bind(code, model_.signatures()[code], args, by_size ? 0 : thread),
           model_.signatures()[code].name});
    });
    std::size_t number = 0;
    const auto lane = [&](const Actions& part) { return Lane{number, number += part.size()}; };
    before_ = {lane(scenario.before)};
    for (const Actions& column : scenario.columns) columns_.push_back(lane(column));
    after_ = {lane(scenario.after)};
  }

  std::optional<std::size_t> stuck() {
    if (has_holders(model_.identity().family)) find_release_by_non_holder();
    std::set<State> states = {machine_->start(model_.init())};
    for (const std::vector<Lane>* lanes : {&before_, &columns_, &after_}) {
      if (!stuck_) states = run(*lanes, states, lanes == &columns_);
    }
    return stuck_;
  }

 private:
  static constexpr std::size_t kMostPoints = 20'000;

  struct Bound {
    const OperationDefinition* operation;
    Call call;
    std::string_view name = {};  // In the model. Empty if it is hidden from that.
    // If it tries to take a lock: the action that releases it, which it must not reach by failing.
    std::optional<std::size_t> release = {};
  };
  struct Lane {
    std::size_t begin;
    std::size_t end;
  };
  using Point = std::pair<std::vector<std::size_t>, State>;  // The next action of each lane.

  static std::uint64_t place_of(const std::vector<std::size_t>& at) {
    std::uint64_t hash = 0;
    for (const std::size_t number : at) hash = Random(hash + number).next();
    return hash;
  }

  bool acquires(const Bound& action) const {
    return is_lock(model_.identity().family) &&
           (action.name == "acquire" || action.name.starts_with("lock"));
  }

  // A thread takes a lock that it does not hold, and releases it in the mode that it took. A
  // release that answers is trusted to refuse a non-holder.
  void find_release_by_non_holder() {
    std::map<int, std::optional<std::size_t>> takers;
    for (std::size_t number = 0; number < actions_.size() && !stuck_; ++number) {
      const Bound& action = actions_[number];
      if (action.name.empty()) continue;
      std::optional<std::size_t>& taker = takers[action.call.thread];
      if (acquires(action)) {
        if (std::exchange(taker, number)) stuck_ = number;
      } else if (action.operation->returns == detail::Returns::kNothing) {
        if (taker && actions_[*taker].name.ends_with("shared") == action.name.ends_with("shared")) {
          actions_[*std::exchange(taker, std::nullopt)].release = number;
        } else {
          stuck_ = number;
        }
      }
    }
  }

  // Appends the states that the action can lead to, and says whether it is enabled.
  bool step(const Bound& action, State state, std::uint64_t place, bool overlaps,
            std::vector<State>& next) {
    const OperationDefinition& operation = *action.operation;
    if (operation.no_effect) {
      next.push_back(state);
      return true;
    }
    const bool answers = operation.returns != detail::Returns::kNothing;
    bool fails = overlaps && operation.may_fail && answers;
    for (const Outcome& outcome : machine_->outcomes(state, action.call, place)) {
      const bool failure = action.call.is_failure(outcome.answer);
      // One that returns nothing cannot answer false.
      if (!answers && outcome.answer == kFalse) {
        if (action.call.waits) stuck_ = &action - actions_.data();
      } else if (!operation.blocking || !failure) {
        next.push_back(outcome.next);
        fails |= failure;
      }
    }
    if (next.empty()) return false;
    if (fails) next.push_back(state);
    if (fails && action.release) stuck_ = action.release;
    return true;
  }

  // The states in which all lanes can end.
  std::set<State> run(const std::vector<Lane>& lanes, const std::set<State>& starts,
                      bool parallel) {
    std::vector<std::size_t> begins;
    begins.reserve(lanes.size());
    for (const Lane& lane : lanes) begins.push_back(lane.begin);
    std::vector<Point> open;
    open.reserve(starts.size());
    for (const State state : starts) open.emplace_back(begins, state);
    std::set<Point> seen;
    std::set<State> ends;
    std::vector<State> next;
    while (!open.empty() && !stuck_) {
      const auto [at, state] = std::move(open.back());
      open.pop_back();
      std::optional<std::size_t> waiter;
      std::optional<std::size_t> undeclared;  // It may wait for a lock, but not for ever.
      bool moved = false;
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        if (at[lane] == lanes[lane].end) continue;
        next.clear();
        const Bound& action = actions_[at[lane]];
        std::vector<std::size_t> further = at;
        ++further[lane];
        if (!step(action, state, place_of(further), lanes.size() > 1, next)) {
          waiter = at[lane];
          if (!action.operation->blocking) undeclared = waiter;
          if (!action.operation->blocking && !acquires(action) && !action.call.waits)
            stuck_ = waiter;
        }
        for (const State after : next) {
          if (seen.emplace(further, after).second) open.emplace_back(further, after);
          moved = true;
        }
        if (seen.size() > kMostPoints) stuck_ = lanes[lane].end - 1;
      }
      if (moved) continue;
      if (!waiter) {
        ends.insert(state);
      } else if (!parallel || waiting_ == Waiting::kMustEnd) {
        stuck_ = waiter;
      } else if (undeclared) {
        stuck_ = undeclared;
      }
    }
    return ends;
  }

  const Specification& model_;
  std::unique_ptr<Machine> machine_;
  Waiting waiting_;
  Value same_item_ = 1;
  std::vector<Bound> actions_;
  std::vector<Lane> before_;
  std::vector<Lane> columns_;
  std::vector<Lane> after_;
  std::optional<std::size_t> stuck_;
};

}  // namespace

bool can_wait(const Definition& definition) {
  if (!definition.model) return false;
  const Identity model = definition.model->specification().identity();
  const bool bounded =
      model.bound != 0 && (model.family == Family::kQueue || model.family == Family::kStack);
  return is_lock(model.family) || model.family == Family::kChannel ||
         std::ranges::any_of(definition.operations, [&](const OperationDefinition& operation) {
           return operation.blocking ||
                  (bounded && operation.returns == detail::Returns::kNothing &&
                   !operation.no_effect);
         });
}

absl::Status check_roles(const Definition& definition, const Scenario& scenario) {
  std::map<std::string_view, int> threads;
  absl::Status status;
  scenario.for_each([&](const Action& action, int thread) {
    const std::string& role = definition.operations[action.operation].role;
    if (thread == 0 || role.empty()) return;
    const int first = threads.try_emplace(role, thread).first->second;
    if (first == thread) return;
    status.Update(absl::InvalidArgumentError(
        "operations of the role " + histories::printable(role) + " are on both thread " +
        std::to_string(first) + " and thread " + std::to_string(thread)));
  });
  return status;
}

std::optional<std::size_t> stuck_action(const Definition& definition, const Scenario& scenario,
                                        Waiting waiting) {
  if (!can_wait(definition)) return std::nullopt;
  return Orders(definition, scenario, waiting).stuck();
}

bool admissible(const Definition& definition, const Scenario& scenario, Waiting waiting) {
  return check_roles(definition, scenario).ok() && !stuck_action(definition, scenario, waiting);
}

std::vector<Value> simpler_arguments(const Definition& definition, const Scenario& scenario,
                                     const Action& action, std::size_t position) {
  const Value& value = action.args[position];
  std::vector<Value> simpler;
  if (const auto& domain = definition.operations[action.operation].domains[position]) {
    try {
      simpler = domain->shrink(value);
    } catch (const std::exception&) {
      return {};  // A typed scenario can hold what its generator cannot.
    }
    std::erase(simpler, value);
    return simpler;
  }
  if (value.kind() != Value::Kind::kInteger) return {};
  std::set<Value> used;
  scenario.for_each([&](const Action& other, int) {
    const auto& domains = definition.operations[other.operation].domains;
    for (std::size_t i = 0; i < domains.size(); ++i) {
      if (domains[i] == nullptr) used.insert(other.args[i]);
    }
  });
  constexpr std::size_t kEnough = 4;
  for (std::int64_t n = 1; n < value.as_integer() && simpler.size() < kEnough; ++n) {
    if (!used.contains(n)) simpler.emplace_back(n);
  }
  return simpler;
}

absl::StatusOr<std::vector<Scenario>> fixed_scenarios(const Definition& definition,
                                                      const Options& options, Waiting waiting) {
  if (definition.is_program() && options.scenario.empty()) return std::vector<Scenario>(1);
  std::vector<Scenario> scenarios;
  for (const std::string& text :
       options.scenario.empty() ? definition.scenarios : std::vector{options.scenario}) {
    absl::StatusOr<Scenario> scenario = parse_scenario(definition, text);
    if (!scenario.ok()) return scenario.status();
    if (const std::optional<std::size_t> stuck = stuck_action(definition, *scenario, waiting)) {
      // One source serves all builds, so this is not the test's mistake.
      if (options.scenario.empty() && !stuck_action(definition, *scenario, Waiting::kMayLast)) {
        continue;
      }
      std::string call;
      std::size_t number = 0;
      scenario->for_each([&](const Action& action, int) {
        if (number++ == *stuck) call = to_text(definition, action);
      });
      return absl::InvalidArgumentError(
          "bad scenario `" + histories::abbreviated(text) + "`: the model may not enable " + call +
          ", operation " + std::to_string(*stuck + 1) + ", when it is reached. " +
          (waiting == Waiting::kMustEnd
               ? "Real threads run only scenarios that finish in every legal order"
               : "Only a .blocking() operation of the parallel part may wait"));
    }
    scenarios.push_back(*std::move(scenario));
  }
  return scenarios;
}

}  // namespace linsift::checker
