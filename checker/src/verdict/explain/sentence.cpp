// The sentences. Each pattern is a proof in itself, so it is used only where all of it holds; what
// fits none gets the impossible result and the possible ones.
#include "explain/sentence.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "models/built_in.h"
#include "text/escape.h"
#include "text/value_text.h"
#include "values/precedence.h"

namespace linsift::checker {
namespace {

using absl::StrCat;
constexpr std::size_t kMostForPatterns = 64;

std::string text(const Value& value) { return histories::abbreviated(to_string(value)); }

std::string where(const Operation& operation) {
  return operation.line != 0 ? StrCat(" (line ", operation.line, ")")
                             : StrCat(" (thread ", operation.thread, ")");
}

// What an excerpt of a collection's history does with each value.
class Story {
 public:
  Story(const History& whole, const Slice& excerpt)
      : whole_(whole), excerpt_(excerpt), identity_(excerpt.part().specification.identity()) {
    const std::span<const CollectionOp> accesses = operations_of(identity_.family);
    const Part part = excerpt.part();
    readable_ = !accesses.empty() && part.init.is_null() && part.size() <= kMostForPatterns;
    for (std::uint32_t i = 0; readable_ && i < part.size(); ++i) {
      const Operation& operation = part[i];
      const CollectionOp access = accesses[part.codes[i]];
      const bool known = !operation.pending && !operation.unchecked;
      if (is_push(access)) {
        if (operation.args[0].is_null()) readable_ = false;
        if (!known || operation.result != Value(false))
          items_[operation.args[0]].pushes.push_back(i);
      } else if (!known) {
        if (is_pop(access)) blind_pops_.push_back(i);
      } else if (is_pop(access) || is_peek(access)) {
        if (operation.may_fail && (operation.result.is_null() || operation.result == Value(false)))
          continue;
        if (operation.result.is_null()) {
          empties_.push_back(i);
          continue;
        }
        items_[operation.result].sightings.push_back(i);
        if (is_pop(access)) items_[operation.result].pops.push_back(i);
      }
    }
  }

  std::optional<std::string> tell() const {
    if (!readable_) return std::nullopt;
    for (const auto& [value, item] : items_) {
      if (auto sentence = miscounted(value, item)) return sentence;
    }
    for (const auto& [value, item] : items_) {
      if (item.pushes.size() != 1 || at(item.pushes[0]).pending) continue;
      if (auto sentence = overlooked(value, item)) return sentence;
      for (const auto& [other_value, other] : items_) {
        if (&other == &item || other.pushes.size() != 1) continue;
        if (auto sentence = overtaken(value, item, other_value, other)) return sentence;
      }
    }
    return std::nullopt;
  }

 private:
  struct Item {
    std::vector<std::uint32_t> pushes;
    std::vector<std::uint32_t> pops;
    std::vector<std::uint32_t> sightings;  // Pops and peeks.
  };

  const Operation& at(std::uint32_t position) const { return excerpt_[position]; }
  std::string cite(std::uint32_t position) const { return where(at(position)); }
  static const char* verb(const Item& item, std::uint32_t sighting) {
    return std::ranges::count(item.pops, sighting) > 0 ? "popped" : "seen";
  }
  bool precedes(std::uint32_t a, std::uint32_t b) const {
    return histories::precedes(excerpt_.history(), a, b) ||
           std::ranges::count(excerpt_.history().edges, History::Edge{a, b}) > 0;
  }
  bool is_held_during(const Item& item, std::uint32_t position) const {
    const auto is_later = [&](std::uint32_t pop) { return precedes(position, pop); };
    return precedes(item.pushes[0], position) && std::ranges::all_of(item.pops, is_later) &&
           std::ranges::all_of(blind_pops_, is_later);
  }

  std::optional<std::string> miscounted(const Value& value, const Item& item) const {
    if (item.sightings.empty()) return std::nullopt;
    const std::uint32_t first = item.sightings[0];
    if (item.pushes.empty()) {
      return StrCat(text(value), " was ", verb(item, first), cite(first),
                    ", but had not been pushed");
    }
    if (item.pushes.size() > 1) {
      if (item.pops.size() <= item.pushes.size()) return std::nullopt;
      return StrCat(text(value), " was pushed ", item.pushes.size(), " times, yet popped ",
                    item.pops.size(), " times, the last time", cite(item.pops.back()),
                    " too often");
    }
    if (item.pops.size() > 1) {
      return StrCat(text(value), " was pushed once", cite(item.pushes[0]), ", yet popped",
                    cite(item.pops[0]), " and popped again", cite(item.pops[1]));
    }
    for (const std::uint32_t sighting : item.sightings) {
      if (precedes(sighting, item.pushes[0])) {
        return StrCat(text(value), " was ", verb(item, sighting), cite(sighting),
                      " before it was pushed", cite(item.pushes[0]));
      }
      if (!item.pops.empty() && precedes(item.pops[0], sighting)) {
        return StrCat(text(value), " was seen", cite(sighting), " after it was popped",
                      cite(item.pops[0]));
      }
    }
    return std::nullopt;
  }

  // Whether nothing in the whole history gives the value, and nothing ran beside the operation that
  // missed it: then it was not merely out of sight for a moment.
  bool is_lost(const Value& value, std::uint32_t empty) const {
    const auto may_give = [&](const Operation& each) {
      return each.result == value || each.pending || each.unchecked;
    };
    return std::ranges::none_of(whole_.operations, may_give) &&
           !histories::overlapping(whole_)[excerpt_.sources()[empty]];
  }

  std::optional<std::string> overlooked(const Value& value, const Item& item) const {
    for (const std::uint32_t empty : empties_) {
      if (at(item.pushes[0]).unchecked || !is_held_during(item, empty)) continue;
      const bool lost = is_lost(value, empty);
      return StrCat(text(value), lost ? " is lost: it" : "", " was pushed", cite(item.pushes[0]),
                    lost ? " and never popped, but " : " and not yet popped, but ",
                    histories::printable(excerpt_.history().name_of(at(empty))), " found nothing",
                    cite(empty));
    }
    return std::nullopt;
  }

  // `held` should have come out before `early`.
  std::optional<std::string> overtaken(const Value& held_value, const Item& held,
                                       const Value& early_value, const Item& early) const {
    const std::uint32_t held_push = held.pushes[0];
    const std::uint32_t early_push = early.pushes[0];
    const Family family = identity_.family;
    const bool in_line =
        family == Family::kQueue ||
        (family == Family::kPerProducerQueue && at(held_push).thread == at(early_push).thread);
    for (const std::uint32_t sighting : early.sightings) {
      if (at(held_push).unchecked || !is_held_during(held, sighting)) continue;
      const std::string yet = StrCat(", yet ", text(early_value), " was ", verb(early, sighting),
                                     " first", cite(sighting));
      const std::string pushed = StrCat(text(held_value), " was pushed", cite(held_push));
      if (in_line && precedes(held_push, early_push)) {
        return StrCat(pushed, " before ", text(early_value), cite(early_push), yet);
      }
      if (family == Family::kStack && precedes(early_push, held_push)) {
        return StrCat(pushed, " on top of ", text(early_value), cite(early_push), yet);
      }
      if (family == Family::kSmallestFirst && held_value < early_value) {
        return StrCat(pushed, " and is smaller than ", text(early_value), yet);
      }
      if (family == Family::kLargestFirst && held_value > early_value) {
        return StrCat(pushed, " and is larger than ", text(early_value), yet);
      }
    }
    return std::nullopt;
  }

  const History& whole_;
  const Slice& excerpt_;
  Identity identity_;
  bool readable_ = false;
  std::vector<std::uint32_t> blind_pops_;  // Those whose results are not known.
  std::map<Value, Item> items_;
  std::vector<std::uint32_t> empties_;
};

std::string call_of(const History& history, const Operation& operation) {
  return histories::abbreviated(
      histories::call_text(history.name_of(operation), operation.args.span()));
}

// The excerpt's last operation to return before the culprit was called.
std::string context_of(const History& history, const Explanation& explanation,
                       const Operation& culprit) {
  const Operation* last = nullptr;
  for (const std::uint32_t source : explanation.excerpt_sources) {
    const Operation& each = history.operations[source];
    if (each.pending || each.ret >= culprit.call) continue;
    if (last == nullptr || each.ret > last->ret) last = &each;
  }
  if (last == nullptr) return "";
  return StrCat(" after ", histories::operation_text(history, *last), where(*last));
}

}  // namespace

std::string sentence_for(const History& history, const Slice& excerpt,
                         const Explanation& explanation) {
  if (const auto story = explanation.deadlock ? std::nullopt : Story(history, excerpt).tell()) {
    if (!explanation.culprit || excerpt.find(*explanation.culprit)) return *story;
    // Until it returned, the culprit might have been what put things right.
    const Operation& culprit = history.operations[*explanation.culprit];
    return StrCat(*story, "; that is certain once ", call_of(history, culprit), where(culprit),
                  " returns ", text(culprit.result));
  }
  if (!explanation.culprit) {
    return explanation.deadlock
               ? "every legal order of the finished operations lets a blocked one go on"
               : StrCat("no order of the excerpt's ", excerpt.size(), " operations is legal");
  }
  const Operation& culprit = history.operations[*explanation.culprit];
  const std::string subject = StrCat(call_of(history, culprit), where(culprit));
  if (explanation.deadlock) {
    const std::string& state = explanation.prefix.empty() ? explanation.state_before_prefix
                                                          : explanation.prefix.back().state;
    return StrCat(subject, " is still blocked, but could go on",
                  state.empty() ? "" : ": the model ends at ", state);
  }
  const std::string context = context_of(history, explanation, culprit);
  const Part part = excerpt.part();
  const auto is_void = [&](const Signature& each) {
    return each.returns_nothing && each.answers_to(history.name_of(culprit));
  };
  if (culprit.result.is_null() && std::ranges::any_of(part.specification.signatures(), is_void)) {
    return StrCat(subject, " went ahead", context, ", where the model does not let it");
  }
  const std::string claim = StrCat(subject, " returned ", text(culprit.result), context);
  if (explanation.possible.empty()) return StrCat(claim, ", which no legal order allows");
  return StrCat(claim, ", where the model could have answered ", possible_text(explanation));
}

std::string possible_text(const Explanation& explanation) {
  std::vector<std::string> results;
  for (const Value& value : explanation.possible) results.push_back(text(value));
  if (!explanation.possible_is_full) results.emplace_back("perhaps something else");
  std::string list;
  for (std::size_t i = 0; i < results.size(); ++i) {
    absl::StrAppend(&list, i == 0 ? "" : i + 1 == results.size() ? " or " : ", ", results[i]);
  }
  return list;
}

}  // namespace linsift::checker
