// Each entry is a tag and its plain data. Pending accesses are written only when they change.
#include "explore/transcript.h"

#include <cstdint>
#include <tuple>

#include "workers/message.h"

namespace linsift::checker {
namespace {

using scheduler::Access;

enum class Entry : std::uint8_t { kPending, kAccess, kThread, kValue };

template <class... Parts>
void write(std::string& out, const Parts&... parts) {
  (message::put(out, parts), ...);
}

template <class T>
T read(std::string_view& in) {
  T item{};
  message::get(in, item);
  return item;
}

auto fields(const Access& a) { return std::tuple(a.address, a.size, a.kind, a.order); }

}  // namespace

int Transcriber::pick_thread(const scheduler::ThreadChoice& choice) {
  for (int thread = 0; thread < scheduler::kMaxThreads; ++thread) {
    if (fields(pending_[thread]) == fields(choice.pending[thread])) continue;
    pending_[thread] = choice.pending[thread];
    write(transcript_, Entry::kPending, thread, pending_[thread]);
  }
  write(transcript_, Entry::kThread, choice);
  return inner_.pick_thread(choice);
}

int Transcriber::pick_value(const scheduler::ValueChoice& choice) {
  write(transcript_, Entry::kValue, choice);
  return inner_.pick_value(choice);
}

void Transcriber::on_access(int thread, const Access& access) {
  write(transcript_, Entry::kAccess, thread, access);
  inner_.on_access(thread, access);
}

void play_transcript(std::string_view transcript, scheduler::Strategy& strategy) {
  std::array<Access, scheduler::kMaxThreads> pending{};
  while (!transcript.empty()) {
    const auto entry = read<Entry>(transcript);
    if (entry == Entry::kThread) {
      auto choice = read<scheduler::ThreadChoice>(transcript);
      choice.pending = pending.data();
      strategy.pick_thread(choice);
    } else if (entry == Entry::kValue) {
      strategy.pick_value(read<scheduler::ValueChoice>(transcript));
    } else {
      const int thread = read<int>(transcript);
      const auto access = read<Access>(transcript);
      if (entry == Entry::kAccess) {
        strategy.on_access(thread, access);
      } else {
        pending[thread] = access;
      }
    }
  }
}

}  // namespace linsift::checker
