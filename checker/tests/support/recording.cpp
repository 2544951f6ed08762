// Simulated threads call, take effect and return in random turns, on a std::deque.
#include "support/recording.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "linsift/random.h"

namespace linsift::checker::reference {
namespace {

class Container {
 public:
  Container(const Recording& recording, Random& random) : recording_(recording), random_(random) {
    const std::size_t bracket = recording.model.find('(');
    kind_ = recording.model.substr(0, bracket);
    if (bracket != std::string::npos) capacity_ = std::stoul(recording.model.substr(bracket + 1));
  }

  std::string choose(Operation& operation) {
    const bool two_ends = kind_ == "deque" || kind_ == "work-stealing-deque";
    if (random_.below(1000) < static_cast<unsigned>(recording_.looks)) {
      const std::uint64_t look = random_.below(4);
      return look == 0 ? "empty" : look == 1 && !two_ends && kind_ != "bag" ? "peek" : "size";
    }
    const std::string end = kind_ != "deque" ? "" : random_.below(2) == 0 ? "_front" : "_back";
    if (random_.below(1000) >= static_cast<unsigned>(recording_.pushes)) {
      return kind_ == "work-stealing-deque" && random_.below(2) == 0 ? "steal" : "pop" + end;
    }
    operation.args = {recording_.values > 0 ? random_.below(recording_.values)
                                            : ++made_ * 7919 % 1'000'003};
    return "push" + end;
  }

  Value apply(const std::string& name, const Arguments& args) {
    if (name == "size") return items_.size();
    if (name == "empty") return items_.empty();
    if (args.size() == 1) {
      if (items_.size() == capacity_) return false;
      auto place = name == "push_front" ? items_.begin() : items_.end();
      if (kind_ == "priority-queue") place = std::ranges::lower_bound(items_, args[0].as_integer());
      items_.insert(place, args[0].as_integer());
      return true;
    }
    if (items_.empty()) return {};
    if (kind_ == "bag") std::swap(items_.front(), items_[random_.below(items_.size())]);
    const bool back =
        kind_ == "stack" || name == "pop_back" || (kind_ == "work-stealing-deque" && name == "pop");
    const std::int64_t item = back ? items_.back() : items_.front();
    if (name != "peek") back ? items_.pop_back() : items_.pop_front();
    return item;
  }

 private:
  const Recording& recording_;
  Random& random_;
  std::string kind_;
  std::size_t capacity_ = SIZE_MAX;
  std::deque<std::int64_t> items_;
  std::uint64_t made_ = 0;
};

}  // namespace

Recording Recording::parse(const std::string& shape) {
  Recording recording;
  const std::map<std::string, int*> fields = {
      {"threads", &recording.threads}, {"values", &recording.values},
      {"looks", &recording.looks},     {"pushes", &recording.pushes},
      {"tick", &recording.tick},       {"pending", &recording.pending},
      {"stalls", &recording.stalls}};
  std::istringstream words(shape);
  words >> recording.model;
  for (std::string word; words >> word;) {
    const auto field = fields.find(word.substr(0, word.find('=')));
    if (field == fields.end()) throw std::invalid_argument("a shape has no field " + word);
    *field->second = std::stoi(word.substr(word.find('=') + 1));
  }
  return recording;
}

std::vector<std::string> Recording::ordinary_shapes() {
  std::vector<std::string> shapes;
  for (const std::string model : {"queue", "stack", "deque", "bag"}) {
    const std::string bounded = model == "queue" || model == "stack" ? model + "(64)" : model;
    for (const char* fields : {" values=10", " looks=100", " tick=30", " pending=1"})
      shapes.push_back(model + fields);
    shapes.push_back(bounded == model ? model : model + "(1024) pushes=550");
    shapes.push_back(bounded + " values=100 looks=100 tick=4 pending=1");
  }
  return shapes;
}

History record(const Recording& recording, std::uint64_t seed) {
  struct Thread {
    std::int32_t id = 0;
    std::optional<std::size_t> operation = {};
    bool took_effect = false;
    std::int64_t asleep_until = 0;
  };
  Random random(seed);
  const auto chance = [&](int halves) {
    return random.below(2000) < static_cast<unsigned>(halves);
  };
  Container container(recording, random);
  History history;
  history.operations.reserve(recording.operations);
  std::vector<Thread> threads(recording.threads);
  std::int32_t next_id = 0;
  for (Thread& thread : threads) thread.id = next_id++;
  for (std::int64_t now = 0, ended = 0; ended < recording.operations; ++now) {
    Thread& thread = threads[random.below(threads.size())];
    if (now < thread.asleep_until) continue;
    if (!thread.operation) {
      if (std::ssize(history.operations) == recording.operations) continue;
      thread.operation = history.operations.size();
      Operation& operation = history.operations.emplace_back();
      operation.name = history.intern(container.choose(operation));
      operation.thread = thread.id;
      operation.call = now / recording.tick;
      operation.line = static_cast<std::uint32_t>(history.operations.size());
    } else if (Operation& operation = history.operations[*thread.operation];
               chance(recording.pending)) {
      operation.pending = true;
      operation.result = {};
      thread = {next_id++};
      ++ended;
    } else if (!thread.took_effect) {
      operation.result = container.apply(history.name_of(operation), operation.args);
      thread.took_effect = true;
    } else {
      operation.ret = now / recording.tick;
      thread = {thread.id};
      ++ended;
    }
    if (thread.operation && chance(recording.stalls))
      thread.asleep_until = now + 200 + static_cast<std::int64_t>(random.below(2800));
  }
  return history;
}

void spoil(History& history, const Recording& recording, std::uint64_t seed) {
  Random random(~seed);
  std::vector<Operation>& all = history.operations;
  for (std::size_t tries = 0; tries < 100; ++tries) {
    const std::size_t at = random.below(all.size());
    Operation& victim = all[at];
    const Value before = victim.result;
    if (victim.pending || (victim.args.size() == 1 && recording.model.back() != ')')) continue;
    const Operation& other = all[(at + random.below(40)) % all.size()];
    const std::uint64_t way = random.below(4);
    if (before.kind() == Value::Kind::kBool) {
      victim.result = !before.as_bool();
    } else if (history.name_of(victim) == "size") {
      victim.result = before.as_integer() + (way == 0 ? 9 : way == 1 ? -1 : 1);
    } else if (way < 2) {
      victim.result = way == 0 ? Value() : Value(-1);
    } else if (other.name == victim.name) {
      victim.result = other.result;
    }
    if (victim.result != before) return;
  }
}

}  // namespace linsift::checker::reference
