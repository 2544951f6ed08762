#include "libraries/libomp.h"

#include <sys/mman.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "platform/linking.h"

namespace linsift::scheduler {

void start_libomp() {
  const auto set_defaults =
      reinterpret_cast<void (*)(const char*)>(next_symbol("kmp_set_defaults"));
  if (set_defaults == nullptr) return;
  set_defaults("KMP_BLOCKTIME=0");  // Idle threads would spin for 200 ms before they sleep.
  reinterpret_cast<int (*)()>(next_symbol("omp_get_num_procs"))();
  // A worker ends with no exit handlers, which would have removed this.
  shm_unlink(absl::StrCat("/__KMP_REGISTERED_LIB_", getpid(), "_", getuid()).c_str());
}

}  // namespace linsift::scheduler
