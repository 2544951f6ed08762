// Reads Jepsen's log lines, and its history.txt, which is the same without the logger's prefix.
#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "formats/bad_input.h"
#include "formats/edn.h"
#include "formats/forms.h"
#include "formats/jepsen.h"
#include "text/escape.h"

namespace linsift::histories {
namespace {

constexpr std::string_view kBlanks = " \t\r";

std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kBlanks));
  text.remove_prefix(word.size());
  return word;
}

bool is_process(std::string_view word) {
  return word == ":nemesis" ||
         (!word.empty() && std::all_of(word.begin(), word.end(), absl::ascii_isdigit));
}

// Where the event starts: at a process that a type follows.
std::size_t find_event(std::string_view line) {
  std::string_view rest = line;
  for (std::string_view word = take_word(rest); !word.empty();) {
    const std::string_view next = take_word(rest);
    if ((next == ":invoke" || next == ":ok" || next == ":fail" || next == ":info") &&
        is_process(word)) {
      return word.data() - line.data();
    }
    word = next;
  }
  return std::string_view::npos;
}

std::string without_digits(std::string_view word) {
  std::string kept(word);
  std::erase_if(kept, absl::ascii_isdigit);
  return kept;
}

// Whether a line with no event in it has a process and a keyword where events have them, or is the
// last and stops short of that. `prefix` is what stood before the last event; its dates and numbers
// may differ.
bool is_damaged(std::string_view line, std::string_view prefix, bool is_last) {
  for (std::string_view word = take_word(prefix); !word.empty(); word = take_word(prefix)) {
    const std::string expected = without_digits(word);
    const std::string found = without_digits(take_word(line));
    if (found != expected) return is_last && expected.starts_with(found) && take_word(line).empty();
  }
  const std::string_view process = take_word(line);
  const std::string_view type = take_word(line);
  if (type.empty()) return is_last && (process.empty() || is_process(process));
  return is_process(process) && type.starts_with(':');
}

// Whether Jepsen says here that the run is over. Its results, which follow, may repeat events.
bool ends_run(std::string_view line) {
  constexpr std::array kSigns = {"Run complete", "Analyzing",           "Analysis complete",
                                 ":valid?",      "Linearizable prefix", "Analysis invalid"};
  return std::ranges::any_of(kSigns,
                             [line](const char* sign) { return line.find(sign) != line.npos; });
}

// `length` bytes of `input` hold the event. An error may follow its value.
JepsenEvent read_event(Input& input, std::size_t length) {
  EdnParser parser(input);
  JepsenEvent event;
  event.process = parser.value();
  if (event.process == Value("nemesis")) return event;  // What follows need not be EDN.
  for (Value* field : {&event.type, &event.f, &event.value}) {
    const bool present = parser.next().has_value() && parser.offset() < length;
    if (present) *field = parser.value();
    if (!present || parser.offset() > length) {
      throw BadInput("cut off: an event needs a process, a type, a function and a value");
    }
  }
  event.has_value = true;
  event.holds_set = parser.take_saw_set();
  event.bad_value = parser.take_complaint();
  return event;
}

}  // namespace

void read_log_lines(Input& input, Builder& builder) {
  JepsenPairer pairer(builder);
  std::optional<std::string> prefix;
  bool in_results = false;
  std::size_t skipped = 0;
  std::uint32_t first_skipped = 0;
  std::string first_text;
  while (input.skip_separators()) {
    const std::size_t length = input.peek_line().size();
    const bool is_last = !input.peek(length);
    std::string_view line = input.window().substr(0, length);
    const std::size_t start = find_event(line);
    if (start == std::string_view::npos) in_results |= prefix && ends_run(line);
    const bool is_printed = in_results && !prefix->empty() && start == 0;
    if (start != std::string_view::npos && !is_printed) {
      if (prefix && prefix->empty() != (start == 0)) {
        throw BadInput(
            "some events have a logger's prefix and some have none; if a report repeats events "
            "here, cut it off");
      }
      prefix = line.substr(0, start);
      input.skip_within_line(start);
      line.remove_prefix(start);
      pairer.add(read_event(input, line.size()));
    } else if (prefix && !in_results && is_damaged(line, *prefix, is_last)) {
      throw BadInput("cut off or damaged: " + abbreviated(line, kQuoted));
    } else if (skipped++ == 0) {
      first_skipped = input.line();
      first_text = abbreviated(line, kQuoted);
    }
    input.skip_within_line(line.size());
  }
  if (!prefix) {
    throw BadInput(
        "not a history in JSON Lines or in Jepsen's EDN, JSON or log lines: " + first_text,
        first_skipped);
  }
  if (skipped != 0) {
    builder.file().warnings.push_back(
        absl::StrCat("skipped ", skipped, skipped == 1 ? " line" : " lines",
                     " with no Jepsen event, from line ", first_skipped));
  }
  pairer.finish();
}

}  // namespace linsift::histories
