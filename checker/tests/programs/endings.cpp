// Ordinary things that pthread programs do.
// expect explore pthread_exit --executions 300 => passes
// expect explore exit_zero --executions 300 => passes
// expect explore one_at_a_time --executions 300 => passes
// expect explore unwinds --executions 300 => passes
// expect explore destroyed_mutex => fails
#include <linsift/linsift.h>
#include <pthread.h>

#include <cstdlib>
#include <mutex>
#include <thread>

int main(int argc, char** argv) {
  linsift::Program thread_exit("pthread_exit", [] {
    pthread_t t;
    pthread_create(
        &t, nullptr, [](void*) -> void* { pthread_exit(nullptr); }, nullptr);
    pthread_join(t, nullptr);
  });
  linsift::Program exit_zero("exit_zero", [] { std::thread([] {}).join(), std::exit(0); });
  linsift::Program many("one_at_a_time", [] {  // Never more than two are alive.
    for (int i = 0; i < 100; ++i) std::thread([] {}).join();
  });
  linsift::Program destroyed("destroyed_mutex", [] {
    pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
    std::thread user([&] {
      if (pthread_mutex_lock(&m) == 0) pthread_mutex_unlock(&m);
    });
    pthread_mutex_destroy(&m);
    user.join();
  });
  linsift::Program unwinds("unwinds", [] {
    std::mutex mutex;
    std::thread([&] {
      const std::lock_guard hold(mutex);
      pthread_exit(nullptr);
    }).join();
    linsift::require(mutex.try_lock(), "the destructor ran");
  });
  return linsift::run_main(argc, argv, thread_exit, exit_zero, many, destroyed, unwinds);
}
