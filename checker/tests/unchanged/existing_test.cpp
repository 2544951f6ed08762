// GoogleTest cases with nothing of linsift in them.
#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <thread>

namespace {

TEST(Count, LosesAnUpdate) {
  std::atomic<int> n = 0;
  const auto add = [&] { n = n + 1; };
  { const std::jthread a(add), b(add); }
  EXPECT_EQ(n, 2);
}

TEST(Count, Alone) { EXPECT_EQ(1 + 1, 2); }
TEST(Count, Skips) { GTEST_SKIP(); }
TEST(Count, DISABLED_Throws) { throw std::runtime_error("thrown"); }

struct Service : testing::TestWithParam<int> {
  static void SetUpTestSuite() {
    std::thread([] { ++suites; }).join();
  }
  void SetUp() override {
    worker = std::thread([this] {
      job.wait(0);
      done = job.load();
      done.notify_one();
    });
  }
  void TearDown() override { worker.join(); }

  static inline int suites = 0;
  std::atomic<int> job = 0;
  std::atomic<int> done = 0;
  std::thread worker;
};

TEST_P(Service, Answers) {
  job = GetParam();
  job.notify_one();
  done.wait(0);
  EXPECT_EQ(done, GetParam());
  EXPECT_EQ(suites, 1);
  SUCCEED();
}
INSTANTIATE_TEST_SUITE_P(Jobs, Service, testing::Values(1, 2));

}  // namespace
