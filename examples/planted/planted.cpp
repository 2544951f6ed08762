// Each planted bug as the test NAME, and its fixed twin as NAME_fixed.
#include <linsift/linsift.h>

#include <string>

#include "counters.h"
#include "locked_queues.h"
#include "pool_stack.h"
#include "registers.h"
#include "treiber_stack.h"

namespace {

namespace gen = linsift::gen;
namespace models = linsift::models;

template <class T>
linsift::Test<T> collection(const std::string& name, const linsift::AnyModel& model,
                            bool waits = false) {
  linsift::Test<T> test(name);
  test.model(model);
  test.op("push", &T::push, gen::unique());
  auto pop = test.op("pop", &T::pop);
  if (waits) pop.blocking();
  if constexpr (requires { T::kCapacity; }) test.options().max_operations = T::kCapacity;
  return test;
}

template <class T>
linsift::Test<T> counter(const std::string& name) {
  linsift::Test<T> test(name);
  test.model(models::counter());
  test.op("add", &T::add, gen::range(1, 3));
  if constexpr (requires { &T::get; }) test.op("get", &T::get);
  return test;
}

template <class T>
linsift::Test<T> reg(const std::string& name) {
  linsift::Test<T> test(name);
  test.model(models::reg(0));
  test.op("write", &T::write, gen::unique());
  test.op("read", &T::read);
  return test;
}

}  // namespace

int main(int argc, char** argv) {
  using planted::BoxRegister, planted::Pop, planted::Publication, planted::TreiberStack;
  return linsift::run_main(
      argc, argv,
      collection<TreiberStack<Pop::kChecksThenStores>>("check_then_store", models::stack()),
      collection<TreiberStack<Pop::kCorrect>>("check_then_store_fixed", models::stack()),
      collection<TreiberStack<Pop::kFreesAtOnce>>("use_after_free", models::stack()),
      collection<TreiberStack<Pop::kCorrect>>("use_after_free_fixed", models::stack()),
      collection<planted::PoolStack<false>>("aba", models::stack()),
      collection<planted::PoolStack<true>>("aba_fixed", models::stack()),
      collection<planted::SpinLockedQueue<false>>("livelock", models::queue()),
      collection<planted::SpinLockedQueue<true>>("livelock_fixed", models::queue()),
      collection<planted::WaitingQueue<false>>("lost_wake_up", models::queue(), true),
      collection<planted::WaitingQueue<true>>("lost_wake_up_fixed", models::queue(), true),
      counter<planted::PlainCounter<false>>("lost_update"),
      counter<planted::PlainCounter<true>>("lost_update_fixed"),
      counter<planted::ExchangingCounter<false>>("weak_exchange"),
      counter<planted::ExchangingCounter<true>>("weak_exchange_fixed"),
      counter<planted::SplitCounter<false>>("lock_order"),
      counter<planted::SplitCounter<true>>("lock_order_fixed"),
      counter<planted::PeekedCounter<false>>("unlocked_read"),
      counter<planted::PeekedCounter<true>>("unlocked_read_fixed"),
      reg<planted::WideRegister<false>>("torn_copy"),
      reg<planted::WideRegister<true>>("torn_copy_fixed"),
      reg<BoxRegister<Publication::kRelaxed>>("relaxed_publication"),
      reg<BoxRegister<Publication::kReleased>>("relaxed_publication_fixed"),
      reg<BoxRegister<Publication::kFencedTooLate>>("misplaced_fence"),
      reg<BoxRegister<Publication::kFenced>>("misplaced_fence_fixed"));
}
