// oneTBB looks for its own allocator, whose heap could be neither checked nor rewound, and does
// without it if it is not found. Other libraries load for good, unsimulated.
#include <string_view>

#include "foreign/foreign.h"
#include "runtime/sim.h"

namespace linsift::scheduler {

LINSIFT_EXPORT(void*, dlopen, const char* path, int flags) {
  if (!sim::simulating()) return LINSIFT_NEXT(dlopen)(path, flags);
  const sim::Hook hook(LINSIFT_CALLER);
  if (path != nullptr && std::string_view(path).find("libtbbmalloc") != std::string_view::npos) {
    return nullptr;
  }
  void* library = LINSIFT_NEXT(dlopen)(path, flags);
  if (library != nullptr) foreign::translate_modules();
  return library;
}

LINSIFT_EXPORT(int, dlclose, void* library) {
  return sim::simulating() ? 0 : LINSIFT_NEXT(dlclose)(library);
}

}  // namespace linsift::scheduler
