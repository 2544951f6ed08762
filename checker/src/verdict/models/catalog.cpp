// The names of the built-in models, and what each takes as a first state.
#include "models/catalog.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "models/built_in.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

struct Listing {
  Family family;
  const char* name;
  const char* declaration;
  bool plain = true;     // It may go without a bound.
  bool bounded = false;  // It may have one.
};

constexpr std::array<Listing, 20> kListings = {{
    {Family::kQueue, "queue", "queue(", true, true},
    {Family::kStack, "stack", "stack(", true, true},
    {Family::kDeque, "deque", "deque("},
    {Family::kWorkStealingDeque, "work-stealing-deque", "work_stealing_deque("},
    {Family::kSmallestFirst, "priority-queue", "priority_queue("},
    {Family::kLargestFirst, "priority-queue(largest)",
     "priority_queue(linsift::models::Order::kLargestFirst"},
    {Family::kSet, "set", "set("},
    {Family::kGrowOnlySet, "grow-only-set", "set("},
    {Family::kMap, "map", "map("},
    {Family::kRegister, "register", "reg("},
    {Family::kCounter, "counter", "counter("},
    {Family::kBag, "bag", "bag("},
    {Family::kPerProducerQueue, "per-producer-queue", "per_producer_queue("},
    {Family::kKQueue, "k-queue", "k_queue(", false, true},
    {Family::kMutex, "mutex", "mutex("},
    {Family::kSemaphore, "semaphore", "semaphore("},
    {Family::kRwLock, "rw-lock", "rw_lock("},
    {Family::kChannel, "channel", "channel(", true, true},
    {Family::kKv, "kv", "kv("},
    {Family::kMultiRegister, "multi-register", "multi_register("},
}};

const Listing& listing_of(Family family) {
  return *std::ranges::find(kListings, family, &Listing::family);
}

std::string spell(Identity identity) {
  const char* name = listing_of(identity.family).name;
  return identity.bound == 0 ? name : absl::StrCat(name, "(", identity.bound, ")");
}

std::optional<Identity> parse(std::string name) {
  std::ranges::replace(name, '_', '-');
  std::erase(name, ' ');
  for (const Listing& listing : kListings) {
    if (listing.plain && name == listing.name) return Identity{listing.family};
    const std::string opening = absl::StrCat(listing.name, "(");
    std::size_t bound = 0;
    if (listing.bounded && name.starts_with(opening) && name.ends_with(')') &&
        absl::SimpleAtoi(name.substr(opening.size(), name.size() - opening.size() - 1), &bound) &&
        bound > 0) {
      return Identity{listing.family, bound};
    }
  }
  return std::nullopt;
}

bool is_list(const Value& value) { return value.kind() == Value::Kind::kList; }

// What `init` should have been, or null if it will do.
const char* flaw_of(Identity identity, const Value& init) {
  const auto is_pair = [&](const Value& pair) {
    return is_list(pair) && pair.as_list().size() == 2 &&
           (identity.family != Family::kKv || pair.as_list()[1].kind() == Value::Kind::kString);
  };
  if (init.is_null()) return nullptr;
  switch (identity.family) {
    case Family::kRegister:
      return nullptr;
    case Family::kCounter:
      return init.kind() == Value::Kind::kInteger ? nullptr : "an integer";
    case Family::kMutex:
      return init.kind() == Value::Kind::kBool ? nullptr : "true (held) or false";
    case Family::kSemaphore:
      return is_permit_count(init) ? nullptr : "a number of permits, from 0 to 2^32";
    case Family::kRwLock:
      return "null, as it starts free";
    case Family::kMap:
    case Family::kKv:
    case Family::kMultiRegister:
      if (is_list(init) && std::ranges::all_of(init.as_list(), is_pair)) return nullptr;
      return identity.family == Family::kKv ? "an object of strings, or a list of [key, string]"
                                            : "an object, or a list of [key, value]";
    default:
      if (!is_list(init)) return "a list";
      const bool has_capacity = identity.bound != 0 && identity.family != Family::kKQueue;
      return has_capacity && init.as_list().size() > identity.bound ? "a list within its capacity"
                                                                    : nullptr;
  }
}

// The first state of each key. A JSON object's keys can only be strings, so one that spells an
// integer also stands for that integer, unless that has an entry of its own.
std::vector<std::pair<Value, Value>> inits_by_key(Family family, const Value& init) {
  std::map<Value, Value> inits;
  for (const Value& item : init.is_null() ? std::span<const Value>() : init.as_list()) {
    if (family == Family::kSet) {
      inits[item] = true;
      continue;
    }
    const Value& key = item.as_list()[0];
    const Value& value = item.as_list()[1];
    const Value& first = inits[key] = family == Family::kMap ? Value::list({value}) : value;
    std::int64_t number = 0;
    if (key.kind() == Value::Kind::kString &&
        absl::SimpleAtoi(std::string(key.as_string()), &number) &&
        std::to_string(number) == key.as_string()) {
      inits.emplace(number, first);
    }
  }
  return {inits.begin(), inits.end()};
}

SpecificationPtr make(Identity identity, const Value& init) {
  const auto keyed = [&](SpecificationPtr cell) {
    return make_keyed(std::move(cell), identity, init, inits_by_key(identity.family, init));
  };
  switch (identity.family) {
    case Family::kSet:
      return keyed(make_member());
    case Family::kGrowOnlySet:
      return make_grow_only_set(init);
    case Family::kMap:
      return keyed(make_entry());
    case Family::kKv:
      return keyed(make_text());
    case Family::kRegister:
      return make_register(init);
    case Family::kCounter:
      return make_counter(init);
    case Family::kMutex:
      return make_mutex(init);
    case Family::kSemaphore:
      return make_semaphore(init);
    case Family::kRwLock:
      return make_rw_lock();
    case Family::kChannel:
      return make_channel(identity, init);
    case Family::kMultiRegister: {
      std::vector<Value> pairs;
      for (const auto& [key, value] : inits_by_key(identity.family, init)) {
        pairs.push_back(Value::list({key, value}));
      }
      return make_multi_register(init.is_null() ? init : Value::list(std::move(pairs)));
    }
    default:
      return make_collection(identity, init);
  }
}

}  // namespace

absl::StatusOr<AnyModel> model_by_name(std::string_view name, const Value& init) {
  const std::optional<Identity> identity = parse(std::string(name));
  if (identity) return built_in(*identity, init);
  return absl::InvalidArgumentError(absl::StrCat("unknown model \"", histories::abbreviated(name),
                                                 "\"; the choices are ", model_choices(),
                                                 ", with N at least 1"));
}

absl::StatusOr<AnyModel> built_in(Identity identity, const Value& init) {
  if (const char* wanted = flaw_of(identity, init)) {
    return absl::InvalidArgumentError(absl::StrCat("the first state of ", spell(identity),
                                                   " must be ", wanted, ", not ",
                                                   histories::abbreviated(to_string(init))));
  }
  return AnyModel(make(identity, init));
}

std::string model_choices() {
  std::vector<std::string> choices;
  for (const Listing& listing : kListings) {
    if (listing.plain) choices.emplace_back(listing.name);
    if (listing.bounded) choices.push_back(absl::StrCat(listing.name, "(N)"));
  }
  return absl::StrJoin(choices, ", ");
}

std::optional<std::string> name_of(const AnyModel& model) {
  const Identity identity = model.specification().identity();
  if (identity.family == Family::kCustom) return std::nullopt;
  return spell(identity);
}

std::string declaration_of(Identity identity) {
  return absl::StrCat("linsift::models::", listing_of(identity.family).declaration,
                      identity.bound == 0 ? "" : absl::StrCat(identity.bound), ")");
}

AnyModel model_for_history(const AnyModel& model, const History& history) {
  const Specification& given = model.specification();
  if (given.identity().family != Family::kSet || history.names.empty()) return model;
  const SpecificationPtr knossos = make_grow_only_set(given.init());
  const auto is_known = [&](const std::string& name) {
    return knossos->find(name, 0).ok() || knossos->find(name, 1).ok();
  };
  return std::ranges::all_of(history.names, is_known) ? AnyModel(knossos) : model;
}

AnyModel independent(const AnyModel& model) {
  const SpecificationPtr cell(std::make_shared<AnyModel>(model), &model.specification());
  return AnyModel(make_keyed(cell, {}, {}, {}));
}

}  // namespace linsift::checker
