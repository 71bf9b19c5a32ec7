#include "mavloom/os/memory.hpp"

#include <sys/mman.h>

#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#endif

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

std::shared_ptr<std::uint8_t> allocate_pages_to_fill(std::uint64_t size) {
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;
  // From this many bytes on, one huge page comes faster than the small ones that they need.
  constexpr std::size_t min_rounded_bytes = huge_page_bytes / 8;
  if (size < min_rounded_bytes || size >= SIZE_MAX / 2) return allocate_pages(size);
  const std::size_t rounded = (size + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
  std::shared_ptr<std::uint8_t> pages = allocate_pages(rounded + huge_page_bytes);
  if (!pages) return nullptr;
  // Only a whole and aligned range becomes a huge page.
  const auto address = reinterpret_cast<std::uintptr_t>(pages.get());
  std::uint8_t* const aligned =
      pages.get() + (huge_page_bytes - address % huge_page_bytes) % huge_page_bytes;
  return {std::move(pages), aligned};
}

void return_free_memory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

}  // namespace mavloom::os
