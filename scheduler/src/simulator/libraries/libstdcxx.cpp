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

LINSIFT_EXPORT_AS("_ZNSt13random_device9_M_getvalEv", unsigned, linsift_random_device, void* self) {
  if (sim::simulating()) sim::refuse_entropy("std::random_device", LINSIFT_CALLER);
  return LINSIFT_LOOK_UP(next_symbol, decltype(&linsift_random_device),
                         "_ZNSt13random_device9_M_getvalEv")(self);
}

}  // namespace linsift::scheduler
