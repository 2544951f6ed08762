// Which operations a monitor understands, and which it may leave out.
#include "monitors/subject.h"

#include <array>

namespace linsift::checker::monitors {
namespace {

constexpr unsigned bit(Container container) { return 1U << static_cast<unsigned>(container); }

constexpr unsigned kSequences = bit(Container::kQueue) | bit(Container::kStack);
constexpr unsigned kCollections =
    kSequences | bit(Container::kSmallestFirst) | bit(Container::kLargestFirst);

constexpr unsigned kAdders = bit(Container::kCounter) | bit(Container::kGrowOnlySet);

struct Form {
  unsigned containers = 0;
  std::size_t arity = 0;
};

// For each Method.
constexpr std::array<Form, static_cast<std::size_t>(Method::kAdd) + 1> kForms = {{
    {},
    {kCollections, 1},                         // push
    {kCollections, 0},                         // pop
    {kCollections, 0},                         // peek
    {kSequences, 0},                           // size
    {kSequences, 0},                           // empty
    {bit(Container::kSet), 1},                 // insert
    {bit(Container::kSet), 1},                 // erase
    {bit(Container::kSet), 1},                 // contains
    {bit(Container::kRegister) | kAdders, 0},  // read
    {bit(Container::kRegister), 1},            // write
    {bit(Container::kRegister), 2},            // cas
    {kAdders, 1},                              // add
}};

bool only_looks(Method method) {
  return method == Method::kPeek || method == Method::kSize || method == Method::kEmpty ||
         method == Method::kContains || method == Method::kRead;
}

}  // namespace

bool Subject::is_understood(const Operation& operation) const {
  const Method what = method(operation);
  const Form& form = kForms[static_cast<std::size_t>(what)];
  return !operation.blocked && (form.containers & bit(query_.container)) != 0 &&
         operation.args.size() == form.arity &&
         (what != Method::kAdd || query_.container != Container::kCounter ||
          operation.args[0].kind() == Value::Kind::kInteger);
}

bool Subject::is_excused(const Operation& operation) const {
  const Method what = method(operation);
  if (operation.pending || operation.unchecked) return only_looks(what);
  if (what == Method::kAdd && query_.container == Container::kGrowOnlySet) return false;
  const Value& result = operation.result;
  if (result.is_null()) return what != Method::kPush && what != Method::kWrite;
  // A pop that answers false or [] may have removed just that value.
  return what != Method::kPop && (result == Value(false) || holds_nothing(result));
}

}  // namespace linsift::checker::monitors
