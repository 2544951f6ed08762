#include "platform/initializers.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "platform/linking.h"
#include "platform/modules.h"

namespace linsift::scheduler {
namespace {

class DynamicObject {
 public:
  explicit DynamicObject(const dl_phdr_info& info) : path_(info.dlpi_name), base_(info.dlpi_addr) {
    for (const ElfW(Phdr) & header : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
      const Range range{base_ + header.p_vaddr, base_ + header.p_vaddr + header.p_memsz};
      if (header.p_type == PT_GNU_RELRO) read_only_ = range;
      if (header.p_type == PT_LOAD) is_ours_ |= range.contains(address_of(&kMark));
      // The vDSO's is read-only, and its addresses are not absolute.
      if (header.p_type == PT_DYNAMIC && (header.p_flags & PF_W) != 0) {
        entries_ = {static_cast<ElfW(Dyn)*>(pointer_to(range.begin)),
                    range.size() / sizeof(ElfW(Dyn))};
      }
    }
  }

  bool is_ours() const { return is_ours_; }

  bool needs(const DynamicObject& other) const {
    const auto file_name = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
    return std::ranges::any_of(entries_, [&](const ElfW(Dyn) & entry) {
      if (entry.d_tag != DT_NEEDED) return false;
      const auto* strings = static_cast<const char*>(pointer_to(find(DT_STRTAB)->d_un.d_ptr));
      return file_name(strings + entry.d_un.d_val) == file_name(other.path_);
    });
  }

  // Leaves the loader an empty array.
  template <class Function>
  void take(int array_tag, int size_tag, std::vector<Function>& into) const {
    ElfW(Dyn)* const size = find(size_tag);
    if (size == nullptr) return;
    const auto* first = static_cast<Function*>(pointer_to(base_ + find(array_tag)->d_un.d_ptr));
    into.insert(into.end(), first, first + size->d_un.d_val / sizeof(Function));
    const std::uintptr_t page_size = getpagesize();
    const std::uintptr_t page = address_of(&size->d_un) / page_size * page_size;
    LINSIFT_LIBC(mprotect)(pointer_to(page), page_size, PROT_READ | PROT_WRITE);
    size->d_un.d_val = 0;
    if (read_only_.contains(page + page_size - 1)) {
      LINSIFT_LIBC(mprotect)(pointer_to(page), page_size, PROT_READ);
    }
  }

  std::optional<bool> needs_ours;  // Once it has been visited.

 private:
  static constexpr char kMark = 1;

  ElfW(Dyn) * find(int tag) const {
    const auto found = std::ranges::find(entries_, tag, &ElfW(Dyn)::d_tag);
    return found != entries_.end() ? &*found : nullptr;
  }

  std::string_view path_;
  std::uintptr_t base_;
  std::span<ElfW(Dyn)> entries_;
  Range read_only_;
  bool is_ours_ = false;
};

// What it needs comes first, from the last loaded to the first.
bool take_in_order(DynamicObject& object, std::span<DynamicObject> all, Initializers& taken) {
  if (object.is_ours()) return true;
  if (object.needs_ours) return *object.needs_ours;
  object.needs_ours = false;
  for (auto other = all.rbegin(); other != all.rend(); ++other) {
    if (object.needs(*other) && take_in_order(*other, all, taken)) object.needs_ours = true;
  }
  if (!*object.needs_ours) return false;
  object.take(DT_INIT_ARRAY, DT_INIT_ARRAYSZ, taken.constructors);
  object.take(DT_FINI_ARRAY, DT_FINI_ARRAYSZ, taken.destructors);
  return true;
}

}  // namespace

Initializers take_initializers() {
  std::vector<DynamicObject> all;
  const auto add = [](dl_phdr_info* info, std::size_t, void* into) {
    static_cast<std::vector<DynamicObject>*>(into)->emplace_back(*info);
    return 0;
  };
  LINSIFT_LIBC(dl_iterate_phdr)(add, &all);
  Initializers taken;
  take_in_order(all.front(), all, taken);
  std::ranges::reverse(taken.destructors);
  return taken;
}

}  // namespace linsift::scheduler
