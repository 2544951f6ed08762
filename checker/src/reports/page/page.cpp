// Fills the page's template. All that varies goes in as JSON, which the scripts show as text.
#include "page/page.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "text/escape.h"
#include "text/json.h"
#include "text/value_text.h"
#include "values/events.h"

namespace linsift::checker {
namespace {

using histories::Json;

constexpr char kTemplate[] =
#include "page/page.html.inc"
    ;

constexpr std::size_t kMaxOperations = 200'000;
constexpr std::size_t kMaxExcerpt = 200;
constexpr int kSourceContext = 12;  // Lines on each side of a step's.

Json text(std::string_view bytes) { return histories::printable(bytes); }

std::string html_text(std::string_view bytes) {
  return absl::StrReplaceAll(histories::printable(bytes),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

// Each line by itself, so that line breaks and tabs are not escaped.
std::vector<Json> lines_of(const std::string& bytes) {
  std::vector<Json> lines;
  for (const absl::string_view line : absl::StrSplit(bytes, '\n')) {
    lines.push_back(
        text(absl::StrReplaceAll(absl::StripTrailingAsciiWhitespace(line), {{"\t", "    "}})));
  }
  return lines;
}

// What follows an operation's call in its text: ` -> 3`, ` pending`, or nothing.
std::string outcome_text(const Page& page, const History& history, const Operation& operation) {
  if (!operation.pending && operation.result.is_null() &&
      operation.name < page.returns_nothing.size()) {
    return page.returns_nothing[operation.name] ? "" : " -> null";
  }
  return histories::operation_text(history, operation)
      .substr(histories::call_text(history, operation).size());
}

// The operations that the page holds, and where each lies on its axis. The axis counts events
// rather than time, so that bars overlap exactly if operations do and none is too short to label.
class Layout {
 public:
  Layout(const History& history, const Explanation& explanation, bool with_excerpt) {
    std::vector<std::uint32_t> kept(history.operations.size());
    std::iota(kept.begin(), kept.end(), 0);
    kept = histories::nearest(history, std::move(kept), explanation.culprit, kMaxOperations);
    for (const Explanation::Move& move : explanation.prefix) kept.push_back(move.operation);
    if (with_excerpt) {
      kept.insert(kept.end(), explanation.excerpt_sources.begin(),
                  explanation.excerpt_sources.end());
    }
    std::sort(kept.begin(), kept.end());
    kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
    std::int64_t position = 0;
    for (const histories::Event& event : histories::events_in_order(history, std::move(kept))) {
      if (event.is_return) {
        bars_[numbers_[event.operation]].end = position++;
      } else {
        numbers_[event.operation] = std::ssize(bars_);
        bars_.push_back({event.operation, position++});
      }
    }
  }

  // The page's own number for an operation, or -1.
  std::int64_t number(std::optional<std::uint32_t> operation) const {
    const auto found = operation ? numbers_.find(*operation) : numbers_.end();
    return found == numbers_.end() ? -1 : found->second;
  }

  // Times are strings: a script's numbers are not exact past 2^53.
  Json json(const Page& page, const History& history) const {
    return Json::array_of(bars_, [&](const Bar& bar) {
      const Operation& operation = history.operations[bar.operation];
      return Json::array({operation.thread, bar.start, bar.end,
                          text(histories::call_text(history, operation)),
                          text(outcome_text(page, history, operation)), operation.line,
                          absl::StrCat(operation.call), absl::StrCat(operation.ret),
                          operation.may_fail ? 1 : 0, operation.unchecked ? 1 : 0});
    });
  }

 private:
  struct Bar {
    std::uint32_t operation = 0;
    std::int64_t start = 0;
    std::int64_t end = -1;
  };

  std::vector<Bar> bars_;
  absl::flat_hash_map<std::uint32_t, std::int64_t> numbers_;
};

// [[file, [[number, text], ...]], ...], with only the lines near a step.
Json sources_json(const Page& page) {
  return Json::array_of(page.sources, [&page](const auto& source) {
    const std::vector<Json> lines = lines_of(source.second);
    std::map<int, Json> near;
    for (const Page::Step& step : page.steps) {
      if (step.file != source.first) continue;
      const int last = std::min(step.line + kSourceContext, static_cast<int>(lines.size()));
      for (int line = std::max(1, step.line - kSourceContext); line <= last; ++line) {
        near.try_emplace(line, lines[line - 1]);
      }
    }
    const auto pair = [](const auto& line) { return Json::array({line.first, line.second}); };
    return Json::array({text(source.first), Json::array_of(near, pair)});
  });
}

std::string data_json(const Page& page, const History& history) {
  const Explanation none;
  const Explanation& explanation = page.explanation ? *page.explanation : none;
  const bool with_excerpt = explanation.excerpt_sources.size() <= kMaxExcerpt;
  const Layout layout(history, explanation, with_excerpt);
  const auto number = [&](std::optional<std::uint32_t> item) { return layout.number(item); };
  const auto move = [&](const Explanation::Move& item) {
    return Json::array({number(item.operation), text(item.state)});
  };
  const auto edge = [&](const History::Edge& item) {
    return Json::array({number(item.before), number(item.after)});
  };
  const auto step = [&](const Page::Step& item) {
    constexpr std::array kMarks = {"", "preempted", "involved", "culprit"};
    return Json::array({item.thread, text(item.text), text(item.file), item.line,
                        number(item.operation), item.number,
                        kMarks[static_cast<std::size_t>(item.mark)], text(item.remark)});
  };
  const auto note = [](const Page::Note& item) {
    return Json::array({text(item.heading), Json::array_of(lines_of(item.text)), item.copyable});
  };
  const Json data = Json::object(
      {{"total", history.operations.size()},
       {"operations", layout.json(page, history)},
       {"edges", Json::array_of(history.edges, edge)},
       {"culprit", number(explanation.culprit)},
       {"deadlock", explanation.deadlock},
       {"possible", text(explanation.possible.empty() ? "" : possible_text(explanation))},
       {"key", text(explanation.key)},
       {"weakMemory", page.weak_memory},
       {"reasons", Json::array_of(page.reasons, text)},
       {"excerpt",
        with_excerpt ? Json::array_of(explanation.excerpt_sources, number) : Json::array()},
       {"prefix", Json::array_of(explanation.prefix, move)},
       {"movesLeftOut", explanation.moves_left_out},
       {"firstState", text(explanation.state_before_prefix)},
       {"steps", Json::array_of(page.steps, step)},
       {"sources", sources_json(page)},
       {"notes", Json::array_of(page.notes, note)}});
  // With no '<', nothing in it can end the script element or open a comment there.
  return absl::StrReplaceAll(data.text(), {{"<", "\\u003c"}});
}

}  // namespace

std::string render_page(const Page& page, const History& history) {
  constexpr std::array kOutcomes = {"passed", "failed", "inconclusive"};
  // One pass, so text that looks like a placeholder is left alone.
  return absl::StrReplaceAll(kTemplate,
                             {{"{{title}}", html_text(page.title)},
                              {"{{outcome}}", kOutcomes[static_cast<std::size_t>(page.outcome)]},
                              {"{{verdict}}", html_text(page.verdict)},
                              {"{{sentence}}", html_text(page.sentence)},
                              {"{{data}}", data_json(page, history)}});
}

}  // namespace linsift::checker
