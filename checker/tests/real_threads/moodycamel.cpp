// moodycamel's queue is meant to fail as a queue: it keeps no order between producers.
#include <concurrentqueue/concurrentqueue.h>

#include <optional>

#include "linsift/linsift.h"

int main(int argc, char** argv) {
  using Queue = moodycamel::ConcurrentQueue<int>;
  linsift::Test<Queue> test("moodycamel");
  test.model(linsift::models::queue());
  test.op(
      "push", [](Queue& q, int v) { q.enqueue(v); }, linsift::gen::unique());
  test.op("pop", [](Queue& q) {
    int v = 0;
    return q.try_dequeue(v) ? std::optional(v) : std::nullopt;
  });
  return linsift::run_main(argc, argv, test);
}
