#include "mavloom/os/crypto.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace mavloom::os {
namespace {

TEST(Crypto, Sha256IsTheSameWholeAndInPieces) {
  // This is the first example of FIPS 180-2.
  const std::array<std::uint8_t, 3> abc{'a', 'b', 'c'};
  EXPECT_EQ(fmt::format("{:02x}", fmt::join(sha256(abc), "")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  Sha256Hasher hasher;
  hasher.add(std::span(abc).first(1));
  EXPECT_EQ(hasher.digest(), sha256(std::span(abc).first(1)));
  hasher.add(std::span(abc).subspan(1));
  EXPECT_EQ(hasher.digest(), sha256(abc));
}

TEST(Crypto, SecretsAreComparedWhole) {
  EXPECT_TRUE(is_same_secret("secret", "secret"));
  EXPECT_FALSE(is_same_secret("secret", "secreT"));
  EXPECT_FALSE(is_same_secret("secret", "secrets"));
}

TEST(Crypto, RandomBytesDiffer) {
  std::array<std::uint8_t, 16> first{};
  std::array<std::uint8_t, 16> second{};
  ASSERT_TRUE(fill_with_random(first) && fill_with_random(second));
  EXPECT_NE(first, second);
}

}  // namespace
}  // namespace mavloom::os
