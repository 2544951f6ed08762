// The compiled parts of the C++ and OpenMP runtimes order threads, and their copies can race.
// link OpenMP::OpenMP_CXX
// expect races exception_through_future --executions 300 => passes
// expect races value_at_thread_exit --executions 300 => passes
// expect races shared_stream => fails:data-race
// expect races locked_stream --executions 300 => passes
// expect explore older_containers --executions 300 => passes lacking leaked-state
// expect races older_containers --executions 300 => passes lacking leaked-state
// expect races narrow_at_once --executions 20 => passes
// expect races openmp_reduction --executions 200 => passes
// expect races openmp_race => fails
#include <linsift/linsift.h>

#include <future>
#include <list>
#include <locale>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <thread>

namespace {

using linsift::require;

void exception_through_future() {
  struct Error : std::exception {
    const char* what() const noexcept override { return text.c_str(); }
    std::string text = "a message that is long enough for the heap";
  };
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  const std::jthread thread([own = std::move(promise)]() mutable {
    own.set_exception(std::make_exception_ptr(Error()));
  });
  try {
    future.get();
  } catch (const std::exception& error) {
    require(error.what()[0] == 'a', "the text changed");
  }
}

void value_at_thread_exit() {
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  const std::jthread thread([&] { promise.set_value_at_thread_exit(7); });
  require(future.get() == 7, "the value changed");
}

template <bool kLocks>
void stream() {
  std::ostringstream log;
  std::mutex mutex;
  const auto write = [&](int thread) {
    std::unique_lock lock(mutex, std::defer_lock);
    if (kLocks) lock.lock();
    log << "hello world, thread " << thread;
  };
  const std::jthread first(write, 0);
  const std::jthread second(write, 1);
}

void openmp_reduction() {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
  for (int i = 0; i < 4; ++i) sum += i;
  require(sum == 6, "an update was lost");
}

void openmp_race() {
  int sum = 0;
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 4; ++i) sum += i;
  require(sum == 6, "an update was lost");
}

// As std::regex does.
void narrow_at_once() {
  const auto narrow = [] { std::use_facet<std::ctype<char>>(std::locale()).narrow('a', ' '); };
  const std::jthread thread(narrow);
  narrow();
}

// Their nodes are linked by the compiled part of the library, which must be undone too.
std::list<int> older_list = {1, 2};
std::map<int, std::string> older_map = {{1, "one"}, {2, "two"}, {3, "three"}};

void older_containers() {
  const std::jthread thread([] {
    older_list.insert(++older_list.begin(), 3);
    require(older_list == std::list{1, 3, 2}, "the list starts afresh");
  });
  older_map.erase(2);
  older_map[3].append(40, '!');
  for (int key = 4; key < 9; ++key) require(older_map.emplace(key, "").second, "a new key");
  require(older_map.size() == 7 && older_map[3].size() == 45, "the map starts afresh");
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(
      argc, argv, Program("exception_through_future", exception_through_future),
      Program("value_at_thread_exit", value_at_thread_exit),
      Program("shared_stream", stream<false>), Program("locked_stream", stream<true>),
      Program("narrow_at_once", narrow_at_once), Program("older_containers", older_containers),
      Program("openmp_reduction", openmp_reduction), Program("openmp_race", openmp_race));
}
