#include "latch/latch_driver.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

extern "C" {
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
}

namespace linsift::scheduler {
namespace {

using Clock = std::chrono::steady_clock;

// The last to arrive would be away long before the others had heard, so it names a moment for all.
constexpr std::chrono::nanoseconds kNotice(1000);
constexpr std::chrono::nanoseconds kNoSpin(0);
constexpr std::chrono::microseconds kSpin(30);

void acquire(char& edge) {
  if (__tsan_acquire != nullptr) __tsan_acquire(&edge);
}

void release(char& edge) {
  if (__tsan_release != nullptr) __tsan_release(&edge);
}

// Where that is refused, threads still run, and only meet less often.
void pin_to(int core) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(core, &set);
  sched_setaffinity(0, sizeof set, &set);
}

}  // namespace

void jitter(Random& random) {
  for (std::uint64_t turns = random.below(std::uint64_t{1} << random.below(13)); turns > 0;
       --turns) {
    asm volatile("");
  }
}

std::vector<int> allowed_cores() {
  std::vector<int> cores;
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  return cores;
}

struct LatchDriver::Member {
  Counter go;
  std::uint32_t rounds = 0;  // Written by the caller alone.
  std::thread thread;
};

// The caller stays unpinned, or threads that the container starts would inherit its one core.
LatchDriver::LatchDriver() : cores_(allowed_cores()) {
  std::rotate(cores_.begin(), std::ranges::upper_bound(cores_, sched_getcpu()), cores_.end());
}

LatchDriver::~LatchDriver() {
  work_ = nullptr;
  for (const auto& member : members_) {
    member->go.advance(++member->rounds);
    member->thread.join();
  }
}

void LatchDriver::reserve(int columns) {
  members_.reserve(columns);
  for (int index = static_cast<int>(members_.size()); index < columns; ++index) {
    auto member = std::make_unique<Member>();
    member->thread = std::thread([this, &self = *member, index] { serve(self, index); });
    members_.push_back(std::move(member));
  }
}

void LatchDriver::round(int columns, std::uint64_t seed, RoundWork& work) {
  if (columns == 0) return;
  work_ = &work;
  columns_ = columns;
  seed_ = Random(seed).next();
  goal_ += columns;
  release(start_edge_);
  for (int i = 0; i < columns; ++i) members_[i]->go.advance(++members_[i]->rounds);
  finished_.await(goal_, columns < std::ssize(cores_) ? kSpin : kNoSpin);
  acquire(end_edge_);
}

void LatchDriver::serve(Member& member, int index) {
  if (!cores_.empty()) pin_to(cores_[index % cores_.size()]);
  bool core_to_spare = false;
  for (std::uint32_t round = 1;; ++round) {
    member.go.await(round, core_to_spare ? kSpin : kNoSpin);
    if (work_ == nullptr) return;
    acquire(start_edge_);
    const int cores = static_cast<int>(cores_.size());
    core_to_spare = columns_ < cores;
    const bool shares_core = index >= cores || index + cores < columns_;
    // Columns go round the threads, so that no two are always on one core.
    const int column = 1 + static_cast<int>((index + (seed_ >> 8)) % columns_);
    const std::uint32_t goal = goal_;
    Random random(seed_ + column);

    work_->arrive(column);
    start_.store(Clock::now() + kNotice, std::memory_order_relaxed);
    arrived_.advance(goal);
    arrived_.await(goal, shares_core ? kNoSpin : kSpin);
    for (const auto start = start_.load(std::memory_order_relaxed); Clock::now() < start;) {
    }
    jitter(random);
    work_->run(column, random);

    release(end_edge_);
    finished_.advance(goal);
  }
}

}  // namespace linsift::scheduler
