// How glibc keeps its open streams.
#pragma once

#include <cstdio>

extern "C" {
[[gnu::visibility("default")]] extern std::FILE* _IO_list_all;
[[gnu::visibility("default")]] void _IO_un_link(std::FILE* stream);
}

namespace linsift::scheduler::glibc {

// `visit` may close the stream.
template <class Visit>
void each_stream(Visit visit) {
  for (std::FILE *stream = _IO_list_all, *next = nullptr; stream != nullptr; stream = next) {
    next = stream->_chain;
    visit(stream);
  }
}

// Whoever held its lock will not run again. The lock is two counts and an owner.
inline void break_lock(std::FILE* stream) {
  if (auto* words = reinterpret_cast<long*>(stream->_lock)) words[0] = words[1] = 0;
}

// Not even fflush(nullptr) finds it any more.
inline void forget_stream(std::FILE* stream) { _IO_un_link(stream); }

}  // namespace linsift::scheduler::glibc
