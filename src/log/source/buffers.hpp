#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

// What the buffers of a window and of a loader have in common.

namespace mavloom::log {

/// The system copies fastest to the start of a cache line.
inline constexpr std::size_t read_alignment = 64;

/// Returns the first address from `at` on to which a read is fastest.
inline std::uint8_t* aligned_for_read(std::uint8_t* at) {
  const auto address = reinterpret_cast<std::uintptr_t>(at);
  return at + (read_alignment - address % read_alignment) % read_alignment;
}

/// Tells whether a buffer may be written again. Reading the use count alone would not synchronise
/// with the thread that released it. Making and dropping a copy does.
template <class Buffer>
bool is_only_owner(const std::shared_ptr<Buffer>& memory) {
  return std::shared_ptr<Buffer>(memory).use_count() == 2;
}

}  // namespace mavloom::log
