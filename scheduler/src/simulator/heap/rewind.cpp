#include "heap/rewind.h"

#include <sys/mman.h>

#include <cstring>

#include "platform/address_space.h"
#include "platform/linking.h"

namespace linsift::scheduler {
namespace {

constexpr std::size_t kMostCopied = std::size_t{64} << 10;

const std::byte* bytes_at(std::uintptr_t address) {
  return static_cast<const std::byte*>(pointer_to(address));
}

}  // namespace

void Rewind::snapshot(const Modules& modules, bool all_statics) {
  for (const Module& module : modules.all()) {
    if (module.owner != Module::Owner::kUser) continue;
    if (module.local_size > 0) with_locals_.push_back(&module);
    for (const Range& range : module.variables) {
      if (!module.instrumented || range.size() <= kMostCopied) {
        copies_.push_back({range, {bytes_at(range.begin), bytes_at(range.end)}});
      } else if (all_statics) {
        snapshot_large(range);
      }
    }
  }
}

void Rewind::snapshot_large(Range range) {
  constexpr std::size_t kPage = machine::kPageSize;
  static constexpr std::array<std::byte, kPage> kZeros{};
  const auto copy_up_to = [&](std::uintptr_t end) {
    copies_.push_back({{range.begin, end}, {bytes_at(range.begin), bytes_at(end)}});
  };
  for (std::uintptr_t page = (range.begin + kPage - 1) / kPage * kPage; page < range.end;
       page += kPage) {
    Range blank{page, page};
    while (page + kPage <= range.end &&
           LINSIFT_LIBC(memcmp)(bytes_at(page), kZeros.data(), kPage) == 0) {
      blank.end = page += kPage;
    }
    if (blank.size() < kMostCopied) continue;
    // They may be a file's, whose pages would come back when dropped.
    constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    LINSIFT_LIBC(mmap)
    (pointer_to(blank.begin), blank.size(), PROT_READ | PROT_WRITE, kFlags, -1, 0);
    copy_up_to(blank.begin);
    blanks_.push_back(blank);
    range.begin = blank.end;
  }
  copy_up_to(range.end);
}

void Rewind::will_write(std::uintptr_t address, std::size_t size) {
  for (const Copy& copy : copies_) {
    if (copy.range.contains(address)) return;
  }
  for (const Range& blank : blanks_) {
    if (blank.contains(address)) return;
  }
  std::uint32_t& recent = recent_[(address / 4) % recent_.size()];
  if (recent < log_.size() && log_[recent].begin == address && log_[recent].size() >= size) return;
  // A wild address faults on these reads, while the log is still whole.
  static_cast<void>(*static_cast<const volatile char*>(pointer_to(address)));
  static_cast<void>(*static_cast<const volatile char*>(pointer_to(address + size - 1)));
  logged_bytes_.insert(logged_bytes_.end(), bytes_at(address), bytes_at(address + size));
  recent = static_cast<std::uint32_t>(log_.size());
  log_.push_back({address, address + size});
}

std::size_t Rewind::restore() {
  std::size_t restored = logged_bytes_.size();
  std::size_t end = logged_bytes_.size();
  for (auto entry = log_.rbegin(); entry != log_.rend(); ++entry) {
    end -= entry->size();
    // A write that faulted on read-only memory changed nothing, and must not be tried again.
    if (LINSIFT_LIBC(memcmp)(pointer_to(entry->begin), &logged_bytes_[end], entry->size()) != 0) {
      std::memcpy(pointer_to(entry->begin), &logged_bytes_[end], entry->size());
    }
  }
  log_.clear();
  logged_bytes_.clear();
  for (const Copy& copy : copies_) {
    std::memcpy(pointer_to(copy.range.begin), copy.bytes.data(), copy.bytes.size());
    restored += copy.bytes.size();
  }
  for (const Range& blank : blanks_) {
    LINSIFT_LIBC(madvise)(pointer_to(blank.begin), blank.size(), MADV_DONTNEED);
    restored += kMostCopied;
  }
  return restored;
}

std::vector<Rewind::Copy> Rewind::changes(std::uintptr_t thread_pointer) const {
  std::vector<Copy> copies;
  const auto add = [&](Range range) {
    copies.push_back({range, {bytes_at(range.begin), bytes_at(range.end)}});
  };
  for (const Copy& copy : copies_) add(copy.range);
  for (const Range& range : log_) add(range);
  for (const Module* module : with_locals_) {
    const std::uintptr_t block = thread_pointer + module->local_offset;
    add({block, block + module->local_size});
  }
  return copies;
}

void Rewind::restore_locals(std::uintptr_t thread_pointer) const {
  for (const Module* module : with_locals_) {
    auto* block = static_cast<std::byte*>(pointer_to(thread_pointer + module->local_offset));
    const std::size_t initialised = module->local_image.size();
    std::memcpy(block, module->local_image.data(), initialised);
    std::memset(block + initialised, 0, module->local_size - initialised);
  }
}

}  // namespace linsift::scheduler
