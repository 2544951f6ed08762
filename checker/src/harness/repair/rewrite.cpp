// Finds the memory orders among the arguments of the atomic operations on one line of source.
#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "repair/orders.h"
#include "repair/patch.h"
#include "schedule/schedule_file.h"

namespace linsift::checker {
namespace {

using scheduler::AccessKind;
using scheduler::MemoryOrder;
using scheduler::Mutation;

// A name with its qualifiers, or one other character.
struct Token {
  std::size_t at = 0;
  std::string_view text;
};

bool is_in_name(char c) { return absl::ascii_isalnum(c) || c == '_'; }

// With no comments, spaces or quoted text.
std::vector<Token> tokens_of(std::string_view source, std::size_t from) {
  constexpr std::size_t kMost = 1000;  // No call is longer.
  std::vector<Token> tokens;
  for (std::size_t at = from, end = 0; at < source.size() && tokens.size() < kMost; at = end) {
    const std::string_view rest = source.substr(at);
    const auto past = [&](std::string_view close) {
      return std::min(source.find(close, at + 2), source.size()) + close.size();
    };
    end = at + 1;
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      end = past(rest[1] == '/' ? "\n" : "*/");
    } else if (rest[0] == '"' || (rest[0] == '\'' && !(at > 0 && is_in_name(source[at - 1])))) {
      while (end < source.size() && source[end] != rest[0]) end += source[end] == '\\' ? 2 : 1;
      tokens.push_back({at, "\""});
      ++end;
    } else if (!absl::ascii_isspace(rest[0])) {
      for (end = at; end < source.size();) {
        const std::size_t step = is_in_name(source[end])         ? 1
                                 : source.substr(end, 2) == "::" ? 2
                                                                 : 0;
        if (step == 0) break;
        end += step;
      }
      end = std::max(end, at + 1);
      tokens.push_back({at, source.substr(at, end - at)});
    }
  }
  return tokens;
}

// The last part of a name, with nothing to tell `seq_cst`, `SEQ_CST` and `SeqCst` apart.
std::string folded(std::string_view name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(std::string(name.substr(name.rfind(':') + 1))),
                             {{"_", ""}});
}

// Such as `std::memory_order_relaxed`, `__ATOMIC_RELAXED` and `kRelaxed`.
bool spells(const Token& token, MemoryOrder order) {
  return folded(token.text).ends_with(folded(name_of(order)));
}

std::string standard_name(MemoryOrder order) {
  return "std::memory_order_" + std::string(name_of(order));
}

// In the token's own style, where that is sure to have every order.
std::string respelled(std::string_view text, MemoryOrder from, MemoryOrder to) {
  const std::string stem(text.substr(0, text.size() - std::min(text.size(), name_of(from).size())));
  if (stem.ends_with("__ATOMIC_")) return stem + absl::AsciiStrToUpper(std::string(name_of(to)));
  const bool standard = stem.ends_with("memory_order_") || stem.ends_with("memory_order::");
  return standard ? stem + std::string(name_of(to)) : standard_name(to);
}

bool names_operation(std::string_view name, AccessKind kind) {
  const std::string word = folded(name);
  const auto has = [&](std::string_view part) { return word.find(part) != word.npos; };
  if (has("compareexchange")) {
    return kind == AccessKind::kCompareExchange || kind == AccessKind::kFailedCompareExchange;
  }
  if (has("exchange") || has("fetch") || has("testandset")) return kind == AccessKind::kUpdate;
  if (has("store") || has("clear")) return kind == AccessKind::kStore;
  if (has("load") || has("test") || has("wait")) return kind == AccessKind::kLoad;
  return has("fence") && !has("signal") && kind == AccessKind::kFence;
}

struct AtomicCall {
  bool is_member = false;
  std::vector<std::vector<Token>> arguments;  // Without what lies in nested calls.
  std::size_t close = 0;                      // Where its last parenthesis is.
};

// The call whose name is at `name`, if it ends.
std::optional<AtomicCall> call_at(std::span<const Token> tokens, std::size_t name) {
  if (name + 1 >= tokens.size() || tokens[name + 1].text != "(") return std::nullopt;
  AtomicCall call;
  call.is_member = name > 0 && (tokens[name - 1].text == "." || tokens[name - 1].text == ">");
  int depth = 0;
  for (const Token& token : tokens.subspan(name + 2)) {
    const bool closes = token.text == ")" || token.text == "]" || token.text == "}";
    if (closes && depth-- == 0) {
      call.close = token.at;
      return call;
    }
    if (call.arguments.empty()) call.arguments.emplace_back();
    if (depth == 0 && token.text == ",") {
      call.arguments.emplace_back();
    } else if (depth == 0) {
      call.arguments.back().push_back(token);
    }
    if (token.text == "(" || token.text == "[" || token.text == "{") ++depth;
  }
  return std::nullopt;
}

// What a compare-exchange with one order has on failure.
MemoryOrder implied_failure(MemoryOrder success) {
  return success == MemoryOrder::kAcqRel    ? MemoryOrder::kAcquire
         : success == MemoryOrder::kRelease ? MemoryOrder::kRelaxed
                                            : success;
}

class CallRewriter {
 public:
  // By position, the length to take out and the text to put in.
  std::map<std::size_t, std::pair<std::size_t, std::string>> edits;

  // False, with no edit, if the call does not have the orders that the changes start from.
  bool rewrite(const AtomicCall& call, std::span<const Mutation> changes) {
    const AccessKind kind = changes[0].kind;
    const bool exchanges =
        kind == AccessKind::kCompareExchange || kind == AccessKind::kFailedCompareExchange;
    const std::size_t values = exchanges ? 2 : kind == AccessKind::kLoad ? 0 : 1;
    const std::size_t count = call.arguments.size();
    if (exchanges && call.is_member && (count == values || count == values + 1)) {
      return rewrite_short_exchange(call, changes);
    }
    std::vector<const Token*> tokens;
    for (const Mutation& change : changes) {
      const std::size_t from_end = change.kind == AccessKind::kCompareExchange ? 2 : 1;
      tokens.push_back(count >= from_end ? find(call.arguments[count - from_end], change.from)
                                         : nullptr);
    }
    if (std::ranges::count(tokens, nullptr) == 0) {
      for (std::size_t i = 0; i < changes.size(); ++i)
        replace(*tokens[i], changes[i].from, changes[i].to);
      return true;
    }
    if (!call.is_member || count != values || changes[0].from != MemoryOrder::kSeqCst) return false;
    edits[call.close] = {0, (count == 0 ? "" : ", ") + standard_name(changes[0].to)};
    return true;
  }

 private:
  static const Token* find(const std::vector<Token>& argument, MemoryOrder order) {
    const auto found =
        std::ranges::find_if(argument, [&](const Token& token) { return spells(token, order); });
    return found != argument.end() ? &*found : nullptr;
  }

  void replace(const Token& token, MemoryOrder from, MemoryOrder to) {
    edits[token.at] = {token.text.size(), respelled(token.text, from, to)};
  }

  // One that is given one order, or none. Its failure order is written out if it has to be.
  bool rewrite_short_exchange(const AtomicCall& call, std::span<const Mutation> changes) {
    const Token* token = nullptr;
    MemoryOrder written = MemoryOrder::kSeqCst;
    const auto starts_from = [&](MemoryOrder order) {
      return std::ranges::all_of(changes, [&](const Mutation& change) {
        return change.from ==
               (change.kind == AccessKind::kCompareExchange ? order : implied_failure(order));
      });
    };
    for (int number = 0; call.arguments.size() == 3 && token == nullptr; ++number) {
      written = static_cast<MemoryOrder>(number);
      if (written > MemoryOrder::kSeqCst) return false;
      if (starts_from(written)) token = find(call.arguments[2], written);
    }
    if (!starts_from(written)) return false;

    MemoryOrder success = written;
    MemoryOrder failure = implied_failure(written);
    for (const Mutation& change : changes) {
      (change.kind == AccessKind::kCompareExchange ? success : failure) = change.to;
    }
    std::string added = token == nullptr ? ", " + standard_name(success) : "";
    if (token != nullptr && success != written) replace(*token, written, success);
    // When strengthening, a failure order that rises with the other does no harm.
    const bool follows =
        covers(success, written) && success != written && covers(implied_failure(success), failure);
    if (!follows && failure != implied_failure(success)) added += ", " + standard_name(failure);
    edits[call.close] = {0, added};
    return true;
  }
};

}  // namespace

std::optional<std::string> with_orders(const std::string& source,
                                       std::span<const Mutation> changes) {
  std::size_t begin = 0;
  for (int line = 1; line < changes[0].line; ++line) {
    begin = source.find('\n', begin);
    if (begin++ == source.npos) return std::nullopt;
  }
  const std::size_t end = source.find('\n', begin);
  const std::vector<Token> tokens = tokens_of(source, begin);
  CallRewriter rewriter;
  bool changed = false;
  for (std::size_t i = 0; i < tokens.size() && tokens[i].at < end; ++i) {
    if (!names_operation(tokens[i].text, changes[0].kind)) continue;
    if (const std::optional<AtomicCall> call = call_at(tokens, i)) {
      changed |= rewriter.rewrite(*call, changes);
    }
  }
  if (!changed) return std::nullopt;
  std::string result = source;
  for (auto edit = rewriter.edits.rbegin(); edit != rewriter.edits.rend(); ++edit) {
    result.replace(edit->first, edit->second.first, edit->second.second);
  }
  return result;
}

}  // namespace linsift::checker
