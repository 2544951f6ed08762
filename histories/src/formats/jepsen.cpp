// Pairs events by process, and turns each :drain into dequeues.
#include "formats/jepsen.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "formats/bad_input.h"
#include "text/escape.h"
#include "text/view.h"

namespace linsift::histories {

void JepsenPairer::add(const JepsenEvent& event) {
  if (event.process.kind() == Value::Kind::kString &&
      keyword(event.process, "process") == "nemesis") {
    return;
  }
  const std::string_view type = keyword(event.type, "type");
  if (type != "invoke" && type != "ok" && type != "fail" && type != "info") {
    throw BadInput(":type must be :invoke, :ok, :fail or :info, not " + quoted(event.type));
  }
  // A client has a number, or has invoked something.
  if (type == "info" && event.process.kind() != Value::Kind::kInteger) {
    const auto known = processes_.find(event.process);
    if (known == processes_.end() || !known->second.open) return;
  }
  if (event.process.is_null()) throw BadInput("the event has no :process");
  const auto [entry, is_new] = processes_.try_emplace(event.process);
  if (is_new) entry->second.thread = builder_.thread(event.process);
  ++clock_;
  if (type == "invoke") {
    invoke(entry->second, event);
  } else {
    complete(entry->second, event, type);
  }
}

void JepsenPairer::invoke(Process& process, const JepsenEvent& event) {
  if (process.open) {
    throw BadInput(absl::StrCat("process ", quoted(event.process),
                                " overlaps itself: its invocation on line ",
                                operations()[*process.open].line, " has not completed"));
  }
  // Nothing may follow a pending operation on its thread.
  if (std::exchange(process.crashed, false)) process.thread = builder_.new_thread();
  process.open = static_cast<std::uint32_t>(statuses_.size());
  Operation& operation = builder_.add();
  operation.name = builder_.name(keyword(event.f, "f"));
  operation.thread = process.thread;
  operation.call = clock_;
  operation.pending = true;
  for (const std::vector<std::string>& names = builder_.file().history.names;
       functions_.size() < names.size();) {
    functions_.emplace_back(names[functions_.size()], builder_.options());
  }
  const JepsenFunction& function = functions_[operation.name];
  process.invoked = function.invocation(event);
  statuses_.push_back(function.begin(operation, process.invoked) ? Status::kKept
                                                                 : Status::kLacksArguments);
  all_pairs_ &= is_list_of(event.value, 2);
  if (keys_line_ == 0 && function.implies_keys(event, true)) keys_line_ = operation.line;
}

void JepsenPairer::complete(Process& process, const JepsenEvent& event, std::string_view type) {
  if (!process.open) {
    throw BadInput(absl::StrCat("a completion with no invocation: process ", quoted(event.process),
                                " has nothing open for this :", view(type)));
  }
  const std::uint32_t index = *process.open;
  process.open.reset();
  Operation& operation = operations()[index];
  const std::string_view f = keyword(event.f, "f");
  if (const std::string& name = builder_.file().history.name_of(operation); f != name) {
    throw BadInput(absl::StrCat("this completes :", abbreviated(f), ", but the invocation on line ",
                                operation.line, " is of :", abbreviated(name)));
  }
  if (type == "fail") statuses_[index] = Status::kDropped;
  process.crashed = type == "info";
  if (type != "ok") return;

  const JepsenFunction& function = functions_[operation.name];
  operation.pending = false;
  operation.ret = clock_;
  statuses_[index] = Status::kKept;
  function.complete(operation, process.invoked,
                    function.completion(event, process.invoked, operation.line));
  builder_.count_values(index);
  if (keys_line_ == 0 && function.implies_keys(event, false)) keys_line_ = operation.line;
  if (function.shape() == Shape::kDrain) expand_drain(index, !event.holds_set);
}

Operation& JepsenPairer::add_dequeue(const Operation& drain) {
  statuses_.push_back(Status::kKept);
  Operation& dequeue = builder_.add() = drain;
  dequeue.name = builder_.name("dequeue");
  return dequeue;
}

// A dequeue for each item, in turn, and a last one that finds nothing.
void JepsenPairer::expand_drain(std::uint32_t index, bool ordered) {
  statuses_[index] = Status::kDropped;
  const Value items = std::exchange(operations()[index].result, Value());
  const Operation drain = operations()[index];
  if (all_pairs_ && keys_line_ != 0) return;  // The file is about to be refused.
  if (!items.is_null() && items.kind() != Value::Kind::kList) {
    throw BadInput("a :drain must give a list, not " + quoted(items));
  }
  const std::span<const Value> list = items.is_null() ? std::span<const Value>() : items.as_list();
  const auto first = static_cast<std::uint32_t>(operations().size());
  const auto last = static_cast<std::uint32_t>(first + list.size());
  // If nothing else happens meanwhile, the thread can give the order. Otherwise each dequeue may be
  // anywhere in the drain's interval, which takes a thread for each, and edges.
  const bool alone = ordered && drain.ret == drain.call + 1;
  for (std::uint32_t at = first; at <= last; ++at) {
    Operation& dequeue = add_dequeue(drain);
    if (at == last) break;
    dequeue.result = list[at - first];
    if (alone) {
      dequeue.ret = dequeue.call;
    } else {
      dequeue.thread = builder_.new_thread();
      builder_.file().history.edges.push_back({at, ordered ? at + 1 : last});
    }
  }
}

// One that never completed may have taken every item of its queue, and so may stand for later ones.
void JepsenPairer::expand_crashed_drains() {
  const auto key_of = [&](std::size_t index, std::size_t arity) {
    const Arguments& args = operations()[index].args;
    return args.size() > arity ? args[0] : Value();
  };
  const std::size_t count = statuses_.size();
  absl::flat_hash_map<Value, std::size_t> enqueues;
  for (std::size_t i = 0; i < count; ++i) {
    if (statuses_[i] == Status::kKept && operations()[i].name < functions_.size() &&
        functions_[operations()[i].name].is_enqueue()) {
      ++enqueues[key_of(i, 1)];
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t name = operations()[i].name;
    if (statuses_[i] != Status::kKept || name >= functions_.size() ||
        functions_[name].shape() != Shape::kDrain) {
      continue;
    }
    statuses_[i] = Status::kDropped;
    const Operation drain = operations()[i];
    for (std::size_t& left = enqueues[key_of(i, 0)]; left > 0; --left) {
      add_dequeue(drain).thread = builder_.new_thread();
    }
  }
}

void JepsenPairer::finish() {
  if (all_pairs_ && keys_line_ != 0) {
    throw BadInput("the values are [key value] tuples: give --independent", keys_line_);
  }
  expand_crashed_drains();
  std::vector<std::uint32_t> new_indices(statuses_.size());
  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < statuses_.size(); ++i) {
    if (statuses_[i] == Status::kLacksArguments) {
      throw BadInput("a :cas must be [old new], not null", operations()[i].line);
    }
    new_indices[i] = kept;
    if (statuses_[i] == Status::kKept) std::swap(operations()[kept++], operations()[i]);
  }
  operations().resize(kept);
  for (History::Edge& edge : builder_.file().history.edges) {
    edge = {new_indices[edge.before], new_indices[edge.after]};
  }
}

}  // namespace linsift::histories
