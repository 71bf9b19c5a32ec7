#include "mavloom/os/memory.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace mavloom::os {
namespace {

TEST(Memory, PagesToFillAreZeroedAndWritableToTheirEnd) {
  for (const std::size_t size : {0U, 1U, 300'000U, 2U << 20U, (2U << 20U) + 1}) {
    const auto memory = allocate_pages_to_fill(size);
    ASSERT_NE(memory, nullptr);
    std::for_each_n(memory.get(), size, [](std::uint8_t& byte) { ++byte; });
    EXPECT_EQ(static_cast<std::size_t>(std::count(memory.get(), memory.get() + size, 1)), size);
  }
  EXPECT_EQ(allocate_pages_to_fill(UINT64_MAX), nullptr);
}

}  // namespace
}  // namespace mavloom::os
