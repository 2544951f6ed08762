#include "libraries/libstdcxx.h"

#include <climits>
#include <locale>

#include "absl/container/flat_hash_map.h"
#include "code/translator.h"
#include "races/sanitizer.h"
#include "runtime/sim.h"
#include "symbols/describe.h"

namespace linsift::scheduler {
namespace {

// The function that the calling thread is in, even if it is inlined.
const Frame& frame_here() {
  static auto& frames = *new absl::flat_hash_map<std::uint64_t, Frame>;
  const Thread& self = sim::self();
  const auto [entry, is_new] = frames.try_emplace(self.place());
  if (is_new) entry->second = innermost_frame(self.calls.stack(self.site));
  return entry->second;
}

}  // namespace

bool libstdcxx::is_unlocking_pointer() {
  const sanitizer::Unchecked unchecked;
  const Frame& frame = frame_here();
  return frame.source.file.ends_with("/bits/shared_ptr_atomic.h") && frame.function == "unlock";
}

void libstdcxx::fill_locale_tables() {
  const auto& type = std::use_facet<std::ctype<char>>(std::locale());
  for (int each = 1; each <= UCHAR_MAX; ++each) type.narrow(type.widen(static_cast<char>(each)), 0);
}

bool libstdcxx::is_waiting() {
  if (machine::code_map().kind_of_caller(sim::self().site) != CodeKind::kInstrumented) return true;
  const sanitizer::Unchecked unchecked;
  const std::string& file = frame_here().source.file;
  return file.ends_with("/bits/atomic_wait.h") || file.ends_with("/bits/atomic_timed_wait.h");
}

#define LINSIFT_RANDOM_DEVICE(name, symbol)                                     \
  LINSIFT_EXPORT_AS(symbol, unsigned, name, void* device) {                     \
    if (!sim::simulating())                                                     \
      return LINSIFT_LOOK_UP(next_symbol, unsigned (*)(void*), symbol)(device); \
    const sim::Hook hook(LINSIFT_CALLER);                                       \
    return static_cast<unsigned>(sim::draw_entropy());                          \
  }
LINSIFT_RANDOM_DEVICE(linsift_random_device, "_ZNSt13random_device9_M_getvalEv")
LINSIFT_RANDOM_DEVICE(linsift_llvm_random_device, "_ZNSt3__113random_deviceclEv")

// It would give the standard streams buffers that end with the execution.
LINSIFT_EXPORT_AS("_ZNSt8ios_base15sync_with_stdioEb", bool, linsift_sync_with_stdio, bool sync) {
  return sim::simulating() ||
         LINSIFT_LOOK_UP(next_symbol, bool (*)(bool), "_ZNSt8ios_base15sync_with_stdioEb")(sync);
}

}  // namespace linsift::scheduler
