#include "runtime/atomics.h"

#include "races/sanitizer.h"

namespace linsift::scheduler {
namespace {

MemoryOrder order_to_use(AccessKind kind, MemoryOrder order) {
  return rt.visits_sites ? rt.sites.visit(me(), kind, order, rt.settings->mutation) : order;
}

// Calls `use` with the memory of `access`, as an integer of its width.
template <class Use>
auto as_integer(const Access& access, Use use) {
  void* at = pointer_to(access.address);
  switch (access.size) {
    case 1:
      return use(*static_cast<volatile std::uint8_t*>(at));
    case 2:
      return use(*static_cast<volatile std::uint16_t*>(at));
    case 4:
      return use(*static_cast<volatile std::uint32_t*>(at));
    case 8:
      return use(*static_cast<volatile std::uint64_t*>(at));
    default:
      return use(*static_cast<volatile Bits*>(at));
  }
}

AtomicResult perform_in_order(const Atomic& atomic, Bits old, bool spurious) {
  const AccessKind kind = atomic.access.kind;
  AtomicResult result{.read = old};
  result.wrote = kind != AccessKind::kLoad &&
                 (kind != AccessKind::kCompareExchange || (old == atomic.expected && !spurious));
  if (!result.wrote) return result;
  result.written =
      kind == AccessKind::kUpdate ? atomic.modify(old, atomic.operand) : atomic.operand;
  as_integer(atomic.access, [&]<class T>(volatile T& at) { at = static_cast<T>(result.written); });
  return result;
}

AtomicResult perform_weakly(const Atomic& atomic, bool spurious) {
  const Access& access = atomic.access;
  const AtomicAccess weak = weakly(access);
  switch (access.kind) {
    case AccessKind::kLoad:
      return rt.memory.load(weak);
    case AccessKind::kStore:
      return rt.memory.store(weak, atomic.operand);
    case AccessKind::kUpdate:
      return rt.memory.update(weak, atomic.modify, atomic.operand);
    default:
      return rt.memory.compare_exchange(weak, atomic.expected, atomic.operand, atomic.failure,
                                        spurious);
  }
}

// libstdc++'s atomic<shared_ptr> ends a load with an unlock that does not release, so formally each
// load races with the next store. The user cannot mend that. It clears a pointer's lowest bit.
Access as_meant(Access access, const AtomicResult& result) {
  const bool clears_lock_bit = access.kind == AccessKind::kUpdate && access.size == 8 &&
                               result.read % 2 == 1 && result.written == result.read - 1;
  if (clears_lock_bit && !releases(access.order) && rt.sites.at_pointer_unlock(me())) {
    access.order = MemoryOrder::kAcqRel;
  }
  return access;
}

// `access` has the kind and the order that the operation turned out to have.
void tell_sanitizer(const Access& access, const AtomicResult& result) {
  const bool reads = access.kind != AccessKind::kStore;
  const ReleaseTokens::StoreKey read = !reads               ? ReleaseTokens::kNoStore
                                       : result.saw != 0    ? result.saw
                                       : result.missed != 0 ? ReleaseTokens::kNoStore
                                                            : access.address;
  if (reads) rt.tokens.load(me().id, read, access.order);
  sanitizer::atomic_access(access.address, access.size, result.wrote, me().site);
  if (!result.wrote) return;
  rt.tokens.store(me().id, rt.weak ? rt.events + 1 : access.address, read, access.order);
  if (rt.weak && result.missed == 0) rt.tokens.alias(access.address, rt.events + 1);
  // Half of a double-width store can be loaded by itself.
  if (access.size == 16) rt.tokens.alias(access.address + 8, access.address);
}

}  // namespace

AtomicResult perform(Atomic&& atomic) {
  Access& access = atomic.access;
  const bool exchanges = access.kind == AccessKind::kCompareExchange;
  access.order = order_to_use(access.kind, access.order);
  if (exchanges) atomic.failure = order_to_use(AccessKind::kFailedCompareExchange, atomic.failure);
  approach(access);
  const Bits old = as_integer(access, [](auto& at) -> Bits { return at; });
  const bool spurious = atomic.weak && old == atomic.expected && fails_spuriously();
  const AtomicResult result =
      rt.weak ? counted(perform_weakly(atomic, spurious)) : perform_in_order(atomic, old, spurious);
  if (exchanges && !result.wrote) {
    access.kind = AccessKind::kFailedCompareExchange;
    access.order = atomic.failure;
  }
  if (mode.sanitized) tell_sanitizer(as_meant(access, result), result);

  const bool reads = access.kind != AccessKind::kStore;
  if (RawEvent* event = complete(access, digest(reads ? result.read : result.written))) {
    if (reads) event->read = result.read;
    if (result.wrote) event->written = result.written;
    event->spurious = spurious && result.read == atomic.expected;
    event->saw = result.missed != 0 ? result.saw : 0;
    event->missed = result.missed;
  }
  if (result.wrote) stored(access, result.written, result.missed == 0 && result.written != old);
  if (mode.sanitized) check_for_race();
  return result;
}

void fence(MemoryOrder order) {
  const Access access{.kind = AccessKind::kFence, .order = order_to_use(AccessKind::kFence, order)};
  approach(access);
  if (rt.weak) rt.memory.fence(me().id, access.order);
  if (mode.sanitized) rt.tokens.fence(me().id, access.order);
  complete(access, 0);
}

}  // namespace linsift::scheduler
