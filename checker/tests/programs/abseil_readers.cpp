// A writer that waits for an absl::Mutex keeps new readers out, so no thread may read-lock it
// twice.
// expect explore reads_twice => fails:deadlock
// expect explore reads_in_turn --mode exhaustive => complete
// link absl::synchronization
#include <absl/synchronization/mutex.h>
#include <linsift/linsift.h>

#include <thread>

namespace {

template <bool kNested>
void read_beside_writer() {
  absl::Mutex mutex;
  const std::jthread writer([&] { const absl::MutexLock hold(&mutex); });
  {
    const absl::ReaderMutexLock outer(&mutex);
    if (kNested) const absl::ReaderMutexLock inner(&mutex);
  }
  const absl::ReaderMutexLock again(&mutex);
}

}  // namespace

int main(int argc, char** argv) {
  return linsift::run_main(argc, argv, linsift::Program("reads_twice", read_beside_writer<true>),
                           linsift::Program("reads_in_turn", read_beside_writer<false>));
}
