// Drops the accesses that no other thread notices, and folds loops.
#include "symbols/selection.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "symbols/frames.h"

namespace linsift::scheduler::symbols {
namespace {

using Numbers = absl::flat_hash_set<std::uint32_t>;

constexpr std::uint32_t kLongestCopy = 1024;  // Only so many bytes of an access are looked at.
constexpr std::size_t kLongestLoop = 32;
constexpr std::size_t kFewestTurns = 3;

bool is_plain(AccessKind kind) { return kind == AccessKind::kRead || kind == AccessKind::kWrite; }
bool is_heap(AccessKind kind) { return kind == AccessKind::kAllocate || kind == AccessKind::kFree; }

// Which bytes one thread wrote and another touched. A write outside any operation, before the
// other thread starts or after it is joined, only sets a constant up or tears it down.
class Sharing {
 public:
  explicit Sharing(std::span<const RawEvent> events) {
    ThreadSet running = 0;
    for (const RawEvent& event : events) {
      const auto [address, size, kind, order, waits, may_be_stale] = event.access;
      running.add(event.thread);
      has_operations_ |= kind == AccessKind::kCall;
      if (kind == AccessKind::kAllocate && event.operation >= 0)
        makers_[event.block] = event.operation;
      if (kind == AccessKind::kSpawn) running.add(static_cast<int>(address));
      if (kind == AccessKind::kJoin) running.remove(static_cast<int>(address));
      if (!touches_memory(kind) || is_heap(kind)) continue;
      const Word own = bit_of(event.thread);
      Word others = event.operation >= 0 ? ~own : 0;
      for (const int thread : running) others |= thread != event.thread ? bit_of(thread) : 0;
      for (std::uint32_t i = 0; i < std::min(size, kLongestCopy); ++i) {
        Byte& byte = bytes_[{event.block, address + i}];
        byte.touched |= own;
        byte.read |= kind != AccessKind::kStore && kind != AccessKind::kWrite;
        if (!only_reads(kind)) byte.written_for |= others;
      }
    }
  }

  bool is_shared(const RawEvent& event) const {
    for (std::uint32_t i = 0; i < std::min(event.access.size, kLongestCopy); ++i) {
      const auto byte = bytes_.find({event.block, event.access.address + i});
      if (byte != bytes_.end() && (byte->second.touched & byte->second.written_for) != 0) {
        return true;
      }
    }
    return false;
  }

  // Whether a store fills in a block that its operation allocated, with what nothing reads.
  bool only_initializes(const RawEvent& store) const {
    const auto maker = makers_.find(store.block);
    if (maker == makers_.end() || maker->second != store.operation) return false;
    return !is_shared(store) && !bytes_.at({store.block, store.access.address}).read;
  }

  bool has_operations() const { return has_operations_; }

 private:
  // Threads 64 apart share a bit, so more may be shown than need be.
  using Word = std::uint64_t;
  static Word bit_of(int thread) { return Word{1} << thread % 64; }

  struct Byte {
    bool read = false;
    Word touched = 0;
    Word written_for = 0;
  };
  absl::flat_hash_map<std::pair<int, std::uintptr_t>, Byte> bytes_;
  absl::flat_hash_map<int, int> makers_;  // The operation that allocated each block.
  bool has_operations_ = false;
};

// The events from the first call to the last return, or to the end if the failure is there.
std::span<const RawEvent> main_part(const RawTrace& raw) {
  const auto begin = std::ranges::find(raw.events, AccessKind::kCall,
                                       [](const RawEvent& event) { return event.access.kind; });
  if (begin == raw.events.end()) return raw.events;
  auto end = raw.events.end();
  if (raw.failure.empty() && raw.waits.empty() && misused_block(raw) == nullptr) {
    while (end != begin && std::prev(end)->thread == 0 && std::prev(end)->operation < 0 &&
           std::prev(end)->access.kind != AccessKind::kReturn) {
      --end;
    }
  }
  return {begin, end};
}

// The numbers of the events that something else refers to.
Numbers cited_events(const RawTrace& raw) {
  Numbers cited;
  for (const RawEvent& event : raw.events) {
    if (event.missed != 0) cited.insert({event.saw, event.missed});
  }
  if (const RawBlock* block = misused_block(raw)) {
    cited.insert({block->allocated, block->freed, raw.events.back().number});
  }
  for (const RawRaceAccess& access : raw.race) {
    if (const RawEvent* event = racing_event(raw, access)) cited.insert(event->number);
  }
  return cited;
}

bool matters(const RawEvent& event, const Sharing& sharing) {
  const AccessKind kind = event.access.kind;
  if (kind == AccessKind::kCall || kind == AccessKind::kReturn || event.folded != 0) return true;
  if (kind == AccessKind::kWake || kind == AccessKind::kExit || is_heap(kind)) return false;
  if (kind == AccessKind::kSpawn || kind == AccessKind::kJoin)
    return event.operation >= 0 || !sharing.has_operations();
  if (kind == AccessKind::kStore) return !sharing.only_initializes(event);
  return !is_plain(kind) || (sharing.is_shared(event) && !user_frames(event.stack).empty());
}

bool repeats(const RawEvent& a, const RawEvent& b) {
  const auto key = [](const RawEvent& e) {
    return std::tie(e.thread, e.operation, e.access.kind, e.access.address, e.read, e.written,
                    e.spurious, e.saw, e.missed);
  };
  // An unrolled loop has several addresses for one line.
  return key(a) == key(b) && (a.stack == b.stack || user_frames(a.stack) == user_frames(b.stack));
}

// How many events after the `period` at the front repeat them, in whole turns.
std::size_t repetition(std::span<const RawEvent* const> events, std::size_t period,
                       const Numbers& cited) {
  std::size_t end = period;
  while (end < events.size() && repeats(*events[end], *events[end - period]) &&
         !cited.contains(events[end]->number)) {
    ++end;
  }
  return end / period * period - period;
}

std::vector<Selected> fold(std::span<const RawEvent* const> events, const Numbers& cited) {
  std::vector<Selected> kept;
  while (!events.empty()) {
    std::size_t period = 1;
    std::size_t again = 0;
    for (; period <= std::min(kLongestLoop, events.size()); ++period) {
      again = repetition(events, period, cited);
      if (again >= (kFewestTurns - 1) * period) break;
    }
    if (again < (kFewestTurns - 1) * period) {
      kept.push_back({events[0], events[0]->folded});
      events = events.subspan(1);
      continue;
    }
    for (const RawEvent* event : events.first(period)) kept.push_back({event});
    kept.back().loop = static_cast<std::uint32_t>(period);
    kept.back().folded = static_cast<std::uint32_t>(again);
    for (const RawEvent* event : events.first(period + again)) kept.back().folded += event->folded;
    events = events.subspan(period + again);
  }
  return kept;
}

}  // namespace

const RawBlock* misused_block(const RawTrace& raw) {
  if (raw.events.empty() || raw.events.back().block < 0) return nullptr;
  const RawBlock& block = raw.blocks[raw.events.back().block];
  return block.freed != 0 && block.freed < raw.events.back().number ? &block : nullptr;
}

const RawEvent* racing_event(const RawTrace& raw, const RawRaceAccess& racing) {
  const Access& b = racing.access;
  const auto found =
      std::find_if(raw.events.rbegin(), raw.events.rend(), [&](const RawEvent& event) {
        const Access& a = event.access;
        return event.thread == racing.thread && touches_memory(a.kind) &&
               only_reads(a.kind) == only_reads(b.kind) && is_atomic(a.kind) == is_atomic(b.kind) &&
               a.address < b.address + b.size && b.address < a.address + a.size;
      });
  return found != raw.events.rend() ? &*found : nullptr;
}

std::vector<Selected> select_events(const RawTrace& raw, MemoryMap& memory) {
  const std::span<const RawEvent> main = main_part(raw);
  const Sharing sharing(main);
  const Numbers cited = cited_events(raw);

  Numbers kept = cited;
  absl::flat_hash_set<const Object*> mentioned;
  for (const RawEvent& event : main) {
    if (!cited.contains(event.number) && !matters(event, sharing)) continue;
    kept.insert(event.number);
    if (!touches_memory(event.access.kind)) continue;
    mentioned.insert(memory.find(event.access.address, event.number));
    for (const auto& [address, word] : words_of(event)) {
      mentioned.insert(memory.find(address_in(word), event.number));
    }
  }
  for (const RawEvent& event : main) {
    if (is_heap(event.access.kind) && event.block >= 0 &&
        mentioned.contains(memory.find(event.access.address, event.number))) {
      kept.insert(event.number);
    }
  }

  std::vector<const RawEvent*> events;
  for (const RawEvent& event : raw.events) {
    if (kept.contains(event.number)) events.push_back(&event);
  }
  std::vector<Selected> selected = fold(events, cited);
  // The event that began with a preemption may be gone, so the next of another thread tells of it.
  for (std::size_t i = 1; i < selected.size(); ++i) {
    const RawEvent* last = selected[i - 1].event;
    const RawEvent* next = std::find_if(last, selected[i].event, [&](const RawEvent& event) {
      return event.thread != last->thread;
    });
    selected[i].preempted = selected[i].event->thread != last->thread && next->preempted;
  }
  return selected;
}

}  // namespace linsift::scheduler::symbols
