#include "runtime/accesses.h"

#include <algorithm>
#include <cstring>

#include "races/sanitizer.h"

namespace linsift::scheduler {
namespace {

constexpr std::uint32_t kSmallestTorn = 16;  // No instruction is sure to copy this much at once.

Bits bits_at(std::uintptr_t address, std::uint32_t size) {
  Bits bits = 0;
  std::memcpy(&bits, pointer_to(address), std::min<std::size_t>(size, sizeof bits));
  return bits;
}

// g++ calls the hooks of a struct copy, the write's and then the read's, before it copies anything.
bool is_source_of_copy(const Access& read) {
  const UnsettledWrite& write = me().write;
  constexpr std::uintptr_t kMostCodeBetween = 64;
  return write.size == read.size && write.tears && me().site - write.site < kMostCodeBetween;
}

// A copy is one instruction to the hooks, but several to the machine. Its second half is taken back
// here, and done again after a switch point. That must not depend on the bytes, which may be left
// over on a stack from an earlier execution.
void tear(const UnsettledWrite& write) {
  const std::uint32_t half = write.size / 16 * 8;
  const Access rest{write.address + half, write.size - half, AccessKind::kWrite};
  std::array<std::byte, UnsettledWrite::kMostTorn> written{};
  std::memcpy(written.data(), pointer_to(rest.address), rest.size);
  std::memcpy(pointer_to(rest.address), &write.before[half], rest.size);
  if (write.event >= 0) rt.trace.events[write.event].access.size = half;
  const std::uintptr_t site = std::exchange(me().site, write.site);
  switch_point(rest);
  claim(rest);
  std::memcpy(pointer_to(rest.address), written.data(), rest.size);
  emit(rest);
  changed(rest);
  me().site = site;
}

void expect_write(const Access& access, const RawEvent* event, bool tears) {
  UnsettledWrite& write = me().write;
  write.address = access.address;
  write.site = me().site;
  write.event = event != nullptr ? me().last_event : -1;
  write.tears = tears;
  if (tears) std::memcpy(write.before.data(), pointer_to(access.address), access.size);
  write.size = access.size;
}

void note_value(const Access& access, RawEvent* event, bool tears) {
  if (access.kind == AccessKind::kWrite) {
    if (event != nullptr || tears) expect_write(access, event, tears);
  } else if (event != nullptr && access.size <= sizeof(Bits)) {
    event->read = bits_at(access.address, access.size);
  }
}

void shared_access(const Access& access, bool continues_copy) {
  Thread& self = me();
  const bool write = access.kind == AccessKind::kWrite;
  const bool switches = rt.plain_switches || (!write && ++self.plain_reads > kLongPlainRun);
  if (switches && !continues_copy) switch_point(access);
  claim(access);
  rt.execution.accesses += write ? 1 : 0;
  if (switches || self.spin.repeating()) {
    // Its own stack has padding that earlier executions left, and counters that are no progress.
    const bool by_value = !write && access.address - self.slot >= machine::kSlotSize;
    sight(access, !by_value ? 0 : static_cast<std::uint64_t>(bits_at(access.address, access.size)));
  }
  const bool tears =
      write && switches && access.size >= kSmallestTorn && access.size <= UnsettledWrite::kMostTorn;
  note_value(access, emit(access), tears);
  if (write) changed(access);
}

}  // namespace

void finish_write() {
  UnsettledWrite write = me().write;
  me().write.size = 0;
  if (write.event >= 0 && write.size <= sizeof(Bits)) {
    rt.trace.events[write.event].written = bits_at(write.address, write.size);
  }
  if (write.tears) tear(write);
}

void used_after_free(const Access& access) {
  emit(access);
  end_run(End::kUseAfterFree, "memory was used after it was freed");
}

void claim_outside_heap(const Access& access) {
  if (!machine::is_fixed(access.address)) {
    if (!only_reads(access.kind)) rt.rewind.will_write(access.address, access.size);
    return;
  }
  Thread& owner = rt.threads[(access.address - machine::kThreadSlots) / machine::kSlotSize];
  if (&owner != &me()) owner.stack_shared = true;
}

void check_for_race() {
  if (sanitizer::race_found()) end_run(End::kDataRace, kRaceMessage);
}

void plain_access(std::uintptr_t address, std::size_t size, bool write) {
  if (size == 0 || (!write && rt.constants.contains(address))) return;
  allow_for_library();
  const Access access{address, static_cast<std::uint32_t>(size),
                      write ? AccessKind::kWrite : AccessKind::kRead};
  if (!on_private_stack(address)) {
    if (++rt.plain_work > kMostPlainWork) {
      end_run(End::kStepLimit, "an execution was cut off after 200000000 plain accesses");
    }
    const bool continues_copy = !write && is_source_of_copy(access);
    if (!continues_copy) settle();
    const Block* block = machine::in_heap(address) ? rt.arena.find(address) : nullptr;
    if (!is_private(block) || block->freed) {
      shared_access(access, continues_copy);
    } else if (rt.recording) {
      ++rt.events;
      note_value(access, record(access), false);
    }
  }
  if (write && rt.weak) rt.memory.overwritten(address, size);
  if (mode.sanitized) {
    sanitizer::plain_access(address, size, write, me().site);
    check_for_race();
  }
}

}  // namespace linsift::scheduler
