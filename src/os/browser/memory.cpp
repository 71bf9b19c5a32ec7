#include "mavloom/os/memory.hpp"

#include <cstdlib>

#include "os/browser/host.hpp"

namespace mavloom::os {

std::shared_ptr<std::uint8_t> allocate_pages(std::uint64_t size) {
  // A request for no bytes may give null.
  void* data = size < SIZE_MAX ? std::calloc(size + 1, 1) : nullptr;
  // WebAssembly never gives memory back, so only a new worker can try again.
  if (data == nullptr) host::end_without_memory();
  return {static_cast<std::uint8_t*>(data), [](std::uint8_t* at) { std::free(at); }};
}

std::shared_ptr<std::uint8_t> allocate_pages_to_fill(std::uint64_t size) {
  return allocate_pages(size);
}

// WebAssembly never gives memory back.
void return_free_memory() {}

}  // namespace mavloom::os
