// Runs a command as a container would on a host with many random address bits.
// Usage: layouts fixable|random COMMAND...
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <string_view>

namespace {

bool forbid_personality() {
  std::array<sock_filter, 4> rules = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_personality, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog filter{rules.size(), rules.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

// Libraries lie below the room for the stack, and a random distance of up to 1 TiB further down.
// ThreadSanitizer takes the top 1.5 TiB, so with this much room one start in eight suits it.
bool push_libraries_down() {
  const rlimit stack{rlim_t{11} << 37, RLIM_INFINITY};
  return setrlimit(RLIMIT_STACK, &stack) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 125;
  const bool ready = std::string_view(argv[1]) == "fixable"
                         ? personality(ADDR_COMPAT_LAYOUT) >= 0
                         : push_libraries_down() && forbid_personality();
  if (!ready) return 77;  // This host does not let us.
  execv(argv[2], argv + 2);
  return 125;
}
