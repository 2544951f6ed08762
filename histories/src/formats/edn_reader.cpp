// Reads Jepsen's histories in EDN.
#include <utility>

#include "absl/strings/str_cat.h"
#include "formats/bad_input.h"
#include "formats/edn.h"
#include "formats/forms.h"
#include "formats/jepsen.h"
#include "text/escape.h"

namespace linsift::histories {
namespace {

JepsenEvent read_event(EdnParser& parser) {
  JepsenEvent event;
  for (parser.advance(); !parser.closes('}');) {
    Value* field = event.field(parser.key());
    Value value = parser.value(1);
    std::optional<std::string> complaint = parser.take_complaint();
    event.holds_set |= parser.take_saw_set() && field == &event.value;
    if (field == nullptr) continue;
    // Two events run together if the first lost its end.
    if (!field->is_null()) throw BadInput("not valid EDN: a key appears twice in one map");
    *field = std::move(value);
    if (complaint) event.bad_value = std::move(complaint);
  }
  return event;
}

}  // namespace

void read_edn(Input& input, Builder& builder) {
  EdnParser parser(input);
  JepsenPairer pairer(builder);
  char closer = '\0';  // Of the vector or list that is open.
  while (input.skip_separators()) {
    const std::optional<char> next = parser.next();
    parser.commit();
    if (!next) break;
    if (next == '{') {
      pairer.add(read_event(parser));
    } else if (closer == '\0' && (*next == '[' || *next == '(')) {
      closer = next == '[' ? ']' : ')';
      parser.advance();
    } else if (closer != '\0' && parser.closes(closer)) {
      closer = '\0';
    } else {
      throw BadInput(
          absl::StrCat("expected a map such as {:process 0, :type :invoke, ...}, found: ",
                       abbreviated(input.peek_line(), kQuoted)));
    }
    parser.commit();
  }
  if (closer != '\0') throw BadInput("cut off: the list of events is never closed");
  pairer.finish();
}

}  // namespace linsift::histories
