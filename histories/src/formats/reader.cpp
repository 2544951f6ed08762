// Tells a history's form, runs its reader, and words what went wrong.
#include "formats/reader.h"

#include <filesystem>
#include <new>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "formats/bad_input.h"
#include "formats/builder.h"
#include "formats/forms.h"
#include "formats/input.h"
#include "text/escape.h"
#include "values/validate.h"

namespace linsift::histories {
namespace {

// At worst a record is "[1,1,...": the parser's tables, then a Value for each two bytes, in a list
// that grows and is copied.
constexpr std::size_t kParsedBytesPerByte = 40;
constexpr std::size_t kLongRecord = 1 << 15;

using Reader = void (*)(Input&, Builder&);

// By the first bytes that are not brackets or spaces: JSON's keys are strings, EDN's are keywords,
// and a log line that starts with a bracket goes on with a date or a name.
Reader reader_for(Input& input) {
  bool in_map = false;
  for (std::size_t i = 0;; ++i) {
    const std::optional<char> c = input.peek(i);
    if (!c) return read_json;
    if (*c == '\0' || *c == '\xff' || *c == '\xfe') {
      throw BadInput("not UTF-8: it looks like UTF-16, or like no text at all (save it as UTF-8)");
    }
    if (*c == ';' || *c == '(' || *c == '#') return read_edn;
    if (c == '/' && i != 0) return read_json;
    if (in_map && !absl::ascii_isspace(*c)) return c == ':' ? read_edn : read_json;
    if (c == '{') in_map = true;
    if (c == ']') return read_edn;
    if (!in_map && c != '[' && !absl::ascii_isspace(*c)) return read_log_lines;
  }
}

absl::Status bad_input(std::string_view name, std::uint32_t line, const std::string& cause) {
  return absl::InvalidArgumentError(
      absl::StrCat(printable(name), line == 0 ? "" : absl::StrCat(":", line), ": ", cause));
}

absl::StatusOr<HistoryFile> read(const Source& source, std::uint64_t size_hint,
                                 std::string_view name, const ReadOptions& options) {
  std::optional<Builder> builder;
  Input input([&](std::span<char> buffer) {
    const std::size_t count = source(buffer);
    // The window outgrows its first size only for one long record, which is about to be parsed.
    const std::size_t held = input.window().size();
    builder->check_budgets(held < kLongRecord ? 0 : (held + count) * kParsedBytesPerByte);
    return count;
  });
  try {
    builder.emplace(input, options, size_hint);
    if (input.skip_separators()) reader_for(input)(input, *builder);
    HistoryFile file = std::move(*builder).finish();
    if (const std::optional<Flaw> flaw = find_flaw(file.history)) {
      return bad_input(name, file.history.operations[flaw->operation].line, flaw->cause);
    }
    return file;
  } catch (const BadInput& bad) {
    return bad_input(name, bad.line != 0 ? bad.line : input.line(), bad.what());
  } catch (const OverBudget& over) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the ", over.what(), " budget ran out after reading ",
        builder->file().history.operations.size(), " operations, at line ", input.line()));
  } catch (const std::bad_alloc&) {
    builder.reset();
    return absl::ResourceExhaustedError(absl::StrCat("memory ran out at line ", input.line()));
  }
}

}  // namespace

absl::StatusOr<HistoryFile> read_history_file(const std::string& path,
                                              const ReadOptions& options) try {
  std::error_code no_size;
  const std::uint64_t size = std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, no_size);
  return read(open_file(path, options.deadline), no_size ? 0 : size, path, options);
} catch (const BadInput& bad) {
  return bad_input(path, 0, bad.what());
}

absl::StatusOr<HistoryFile> parse_history(std::string_view text, std::string_view name,
                                          const ReadOptions& options) {
  const auto source = [text](std::span<char> buffer) mutable {
    const std::size_t count = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(count);
    return count;
  };
  return read(source, text.size(), name, options);
}

}  // namespace linsift::histories
