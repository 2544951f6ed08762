#include "races/release_tokens.h"

#include <algorithm>
#include <array>

#include "platform/linking.h"

namespace linsift::scheduler {
namespace {

// Only their addresses are used. What one holds from an earlier execution happened before all of
// this one.
std::array<std::uint64_t, 1 << 18> token_keys;

std::uintptr_t key_of(std::uint32_t token) {
  return address_of(&token_keys[token % token_keys.size()]);
}

}  // namespace

void ReleaseTokens::reset() {
  threads_.clear();
  stores_.erase(stores_.begin(), stores_.end());
  heads_.clear();
  last_ = 0;
}

bool ReleaseTokens::overflowed() const { return last_ > token_keys.size(); }

ReleaseTokens::ThreadTokens& ReleaseTokens::of(int thread) {
  if (static_cast<std::size_t>(thread) >= threads_.size()) threads_.resize(thread + 1);
  ThreadTokens& tokens = threads_[thread];
  if (tokens.read.size() < threads_.size()) {
    tokens.acquired.resize(threads_.size());
    tokens.read.resize(threads_.size());
  }
  return tokens;
}

ReleaseTokens::Heads ReleaseTokens::heads_of(StoreKey key) const {
  const auto found = stores_.find(key);
  return found == stores_.end() ? Heads{} : found->second;
}

ReleaseTokens::Token ReleaseTokens::release(int thread) {
  detector_.release(thread, key_of(++last_));
  return last_;
}

void ReleaseTokens::acquire(int thread, int from, Token token) {
  ThreadTokens& mine = of(thread);
  if (token <= mine.acquired[from]) return;
  mine.acquired[from] = token;
  detector_.acquire(thread, key_of(token));
}

void ReleaseTokens::load(int thread, StoreKey read, MemoryOrder order) {
  ThreadTokens& mine = of(thread);
  const Heads heads = heads_of(read);
  for (std::uint32_t i = heads.begin; i < heads.end; ++i) {
    const auto [from, token] = heads_[i];
    if (from == thread) continue;
    if (acquires(order)) {
      acquire(thread, from, token);
    } else {
      mine.read[from] = std::max(mine.read[from], token);
    }
  }
}

void ReleaseTokens::store(int thread, StoreKey key, StoreKey read, MemoryOrder order) {
  const Token fenced = of(thread).fence;
  Token own = releases(order) ? release(thread) : fenced;
  const Heads continued = heads_of(read);
  if (own == 0) {
    stores_[key] = continued;
    return;
  }
  const auto begin = static_cast<std::uint32_t>(heads_.size());
  for (std::uint32_t i = continued.begin; i < continued.end; ++i) {
    const Head head = heads_[i];
    if (head.thread == thread) {
      own = std::max(own, head.token);
    } else {
      heads_.push_back(head);
    }
  }
  heads_.push_back({thread, own});
  stores_[key] = {begin, static_cast<std::uint32_t>(heads_.size())};
}

void ReleaseTokens::fence(int thread, MemoryOrder order) {
  ThreadTokens& mine = of(thread);
  if (acquires(order)) {
    for (std::size_t from = 0; from < threads_.size(); ++from) {
      acquire(thread, static_cast<int>(from), mine.read[from]);
    }
  }
  if (releases(order)) mine.fence = release(thread);
}

void ReleaseTokens::alias(StoreKey alias, StoreKey key) {
  const Heads heads = heads_of(key);
  stores_[alias] = heads;
}

}  // namespace linsift::scheduler
