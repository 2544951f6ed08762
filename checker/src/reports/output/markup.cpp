#include "output/markup.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "text/escape.h"
#include "text/view.h"

namespace linsift::checker {

std::string markup_text(std::string_view text) {
  const std::string lines =
      absl::StrJoin(absl::StrSplit(histories::view(text), '\n'), "\n",
                    [](std::string* out, absl::string_view line) {
                      *out += histories::printable({line.data(), line.size()});
                    });
  // The last two are valid UTF-8, but no XML characters.
  return absl::StrReplaceAll(lines, {{"&", "&amp;"},
                                     {"<", "&lt;"},
                                     {">", "&gt;"},
                                     {"\"", "&quot;"},
                                     {"\xef\xbf\xbe", "\\ufffe"},
                                     {"\xef\xbf\xbf", "\\uffff"}});
}

}  // namespace linsift::checker
