// What the runtime must know of libstdc++. Two of its headers have memory orders that are formally
// too weak, which the user cannot mend. Call the first two inside a sim::Hook.
#pragma once

namespace linsift::scheduler::libstdcxx {

// atomic<shared_ptr> ends a load by subtracting its lock bit with no release, so each load races
// with the next store. Answers whether the thread is there.
bool is_unlocking_pointer();

// atomic::wait counts a waiter with a seq_cst update, but its notifier may read that count with no
// fence after its own store, and so lose the wake-up. Answers whether the thread's futex wait is
// that one, or is in code that is not instrumented.
bool is_waiting();

// ctype<char> fills its tables at their first use, with no lock, so two threads that each have a
// regex or a stream of their own would race. Call this before any execution.
void fill_locale_tables();

}  // namespace linsift::scheduler::libstdcxx
