#include "mavloom/os/memory.hpp"

#include <sys/mman.h>

namespace mavloom::os {

std::shared_ptr<std::uint8_t> allocate_pages(std::uint64_t size) {
  if (size >= SIZE_MAX) return nullptr;
  const std::size_t length = size + 1;  // The system refuses to map no bytes.
  void* data = ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  ::madvise(data, length, MADV_HUGEPAGE);
#endif
  return {static_cast<std::uint8_t*>(data), [length](std::uint8_t* at) { ::munmap(at, length); }};
}

}  // namespace mavloom::os
