#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/service/files/storage.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::test {

using Content = std::vector<std::uint8_t>;

inline Content noise(std::size_t size, std::uint64_t seed = 1) {
  Content content(size);
  for (std::uint8_t *byte = content.data(), *end = byte + size; byte != end; ++byte) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    *byte = static_cast<std::uint8_t>(seed >> 56U);
  }
  return content;
}

inline void put(service::Storage& storage, std::string_view path, const Content& content) {
  ASSERT_TRUE(storage.open(path, service::Storage::Mode::replace).value()->write(0, content));
}

inline std::optional<Content> stored(service::Storage& storage, std::string_view path) {
  const auto file = storage.open(path, service::Storage::Mode::read);
  if (!file) return std::nullopt;
  Content content((*file)->size());
  (*file)->read(0, content);
  return content;
}

/// Runs `attempt` on 1,000 harsh links and on 1,000 that lose a quarter each way. It checks its own
/// result and returns whether it completed, which 99% of the second kind must.
template <class Attempt>
void over_many_links(Attempt attempt) {
  int completed = 0;
  for (std::uint64_t seed = 1; seed <= 1000 && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    attempt(harsh(seed));
    completed += attempt(quarter_lost(seed)) ? 1 : 0;
  }
  EXPECT_GE(completed, 990);
  ::testing::Test::RecordProperty("completed", completed);
}

}  // namespace mavloom::test
