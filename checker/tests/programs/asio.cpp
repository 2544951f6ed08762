// An event loop: epoll, eventfd and timerfd.
// expect races strand --executions 1000 => passes
// expect races no_strand => fails
// expect races timer --executions 1000 => passes
// label slow
#include <linsift/linsift.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <thread>

namespace {

namespace asio = boost::asio;

void run_on_two_threads(asio::io_context& context) {
  const std::jthread first([&] { context.run(); });
  const std::jthread second([&] { context.run(); });
}

template <bool kInStrand>
void count() {
  asio::io_context context;
  const auto strand = asio::make_strand(context);
  int total = 0;
  const auto add = [&] { ++total; };
  for (int i = 0; i < 3; ++i) kInStrand ? asio::post(strand, add) : asio::post(context, add);
  run_on_two_threads(context);
  linsift::require(total == 3, "an update was lost");
}

void wait_for_timer() {
  asio::io_context context;
  int fired = 0;
  asio::steady_timer timer(context, std::chrono::milliseconds(5));
  timer.async_wait([&](auto /*error*/) { ++fired; });
  run_on_two_threads(context);
  linsift::require(fired == 1, "it did not fire once");
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(argc, argv, Program("strand", count<true>),
                           Program("no_strand", count<false>), Program("timer", wait_for_timer));
}
