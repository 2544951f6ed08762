// Judges the values of a queue, a stack or a deque. Each cell has a list of the calls that use it,
// and a read is right if it agrees with the call before it there.
#include <algorithm>
#include <utility>

#include "sequence/arrangement.h"

namespace linsift::checker {
namespace {

class RowArrangement final : public Arrangement {
 public:
  RowArrangement(const Actions& actions, std::span<const History::Edge> links)
      : Arrangement(actions, links),
        actions_(actions),
        cells_(actions.all.size() + actions.initial.size() + 2) {
    // An end can go only as far as there are calls that move it that way.
    for (const Action& action : actions.all) {
      origin_ += action.most().growth() == (action.most().at_front ? 1 : -1) ? 1 : 0;
    }
  }

  std::int32_t cell_of(std::uint32_t call) const override {
    return effect(call).cell(ends_before(call));
  }

  std::optional<std::uint32_t> source_of(std::uint32_t call) const override {
    if (!effect(call).reads()) return std::nullopt;
    const Users& users = cells_[origin_ + cell_of(call)];
    const std::size_t index = index_in(users, call);
    return index > 0 ? std::optional(users[index - 1]) : std::nullopt;
  }

 private:
  using Users = absl::InlinedVector<std::uint32_t, 4>;

  void enter(std::uint32_t call) override { attach(call); }
  void leave(std::uint32_t call) override { detach(call); }

  void swap_judged(std::uint32_t turn) override {
    const std::uint32_t a = at(turn);
    const std::uint32_t b = at(turn + 1);
    const bool keep_their_cells =
        effect(a).kind == Effect::Kind::kNone || effect(b).kind == Effect::Kind::kNone ||
        (effect(a).at_front != effect(b).at_front && cell_of(a) != cell_of(b));
    if (keep_their_cells) return transpose(turn);
    detach(b);
    detach(a);
    transpose(turn);
    attach(b);
    attach(a);
  }

  void attach(std::uint32_t call) override {
    if (effect(call).kind == Effect::Kind::kNone) return;
    const std::int32_t cell = cell_of(call);
    Users& users = cells_[origin_ + cell];
    const std::size_t index = index_in(users, call);
    users.push_back(call);
    for (std::size_t i = users.size() - 1; i > index; --i) std::swap(users[i], users[i - 1]);
    judge(cell, index);
    judge(cell, index + 1);
  }

  void detach(std::uint32_t call) override {
    if (effect(call).kind == Effect::Kind::kNone) return;
    set_wrong_value(call, false);
    const std::int32_t cell = cell_of(call);
    Users& users = cells_[origin_ + cell];
    const std::size_t index = index_in(users, call);
    for (std::size_t i = index + 1; i < users.size(); ++i) users[i - 1] = users[i];
    users.pop_back();
    judge(cell, index);
  }

  Word item_taken_by(std::uint32_t pop) const override {
    return held_before(cell_of(pop), index_in(cells_[origin_ + cell_of(pop)], pop));
  }

  // Where the call is, or belongs. That is nearly always near the end.
  std::size_t index_in(const Users& users, std::uint32_t call) const {
    constexpr std::size_t kFew = 8;
    const auto is_earlier = [&](std::uint32_t other) { return turn_of(other) < turn_of(call); };
    std::size_t index = users.size();
    for (; index > 0 && !is_earlier(users[index - 1]); --index) {
      if (index + kFew < users.size())
        return std::ranges::partition_point(users, is_earlier) - users.begin();
    }
    return index;
  }

  // kNull if the cell is empty then.
  Word held_before(std::int32_t cell, std::size_t index) const {
    if (index == 0)
      return cell >= 0 && cell < std::ssize(actions_.initial) ? actions_.initial[cell] : kNull;
    const Effect& last = effect(cells_[origin_ + cell][index - 1]);
    return last.kind == Effect::Kind::kPop ? kNull : last.value;
  }

  void judge(std::int32_t cell, std::size_t index) {
    const Users& users = cells_[origin_ + cell];
    if (index >= users.size() || !effect(users[index]).reads()) return;
    const Word wanted = effect(users[index]).value;
    const Word held = held_before(cell, index);
    set_wrong_value(users[index],
                    wanted == kAny ? !actions_.unclaimed.contains(held) : wanted != held);
  }

  const Actions& actions_;
  std::vector<Users> cells_;
  std::ptrdiff_t origin_ = 1;  // Where cell 0 is.
};

}  // namespace

std::unique_ptr<Arrangement> arrange_row(const Actions& actions,
                                         std::span<const History::Edge> links) {
  return std::make_unique<RowArrangement>(actions, links);
}

}  // namespace linsift::checker
