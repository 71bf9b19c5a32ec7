#include "mavloom/export/values.hpp"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <random>

namespace mavloom::exports {
namespace {

template <class Number>
void expect_as_standard(Number number) {
  std::array<char, 64> room{};
  std::string text(room.data(), std::to_chars(room.data(), &room.back(), number).ptr);
  if (std::is_floating_point_v<Number> && text.find_first_of(".e") == std::string::npos)
    text += ".0";
  EXPECT_EQ(number_text(number), text);
}

template <class Real>
void expect_neighbourhood_as_standard(Real number) {
  for (const Real each : {std::nextafter(number, Real{0}), number, -number,
                          std::nextafter(number, std::numeric_limits<Real>::max())})
    expect_as_standard(each);
}

TEST(NumberText, OfIntegersOfEveryLengthIsTheStandardLibrarys) {
  std::uint64_t power = 1;
  for (int digits = 1; digits <= 20; ++digits, power *= 10) {
    for (const std::uint64_t number : {power - 1, power, power + power / 7}) {
      expect_as_standard(number);
      expect_as_standard(static_cast<std::int64_t>(0 - number));
    }
  }
  expect_as_standard(std::numeric_limits<std::uint64_t>::max());
  expect_as_standard(std::numeric_limits<std::int64_t>::min());
}

TEST(NumberText, NearPowersOfTwoAndTenIsTheStandardLibrarys) {
  for (int exponent = -150; exponent < 128; ++exponent)
    expect_neighbourhood_as_standard(std::ldexp(1.0F, exponent));
  for (int exponent = -45; exponent < 36; ++exponent) {
    for (const double digits : {1, 12, 123}) {
      const double number = digits * std::pow(10.0, exponent);
      expect_neighbourhood_as_standard(number);
      expect_neighbourhood_as_standard(static_cast<float>(number));
    }
  }
}

TEST(NumberText, OfRandomRealsIsTheStandardLibrarys) {
  std::mt19937_64 random(21);
  for (int i = 0; i < 10'000 && !HasFailure(); ++i) {
    const auto any = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
    if (std::isfinite(any)) expect_as_standard(any);
    const std::uint64_t shift = 10 + random() % 54;
    const auto digits = static_cast<double>(random() >> shift);
    const double scaled = digits / std::pow(10.0, random() % 10);
    expect_as_standard(scaled);
    expect_as_standard(static_cast<float>(scaled));
  }
}

TEST(TimeText, IsADateOrSeconds) {
  EXPECT_EQ(log_time_text(1'632'843'969'000'790), "2021-09-28T15:46:09.000790Z");
  EXPECT_EQ(log_time_text(12'000'034), "12.000034");
  EXPECT_EQ(log_time_text(-1), "-");
  EXPECT_EQ(log_time_text(std::nullopt), "-");
}

TEST(TimeText, GivesAYearAtLeastFourCharacters) {
  EXPECT_EQ(utc_text(253'402'300'800'000'000), "10000-01-01T00:00:00.000000Z");
  EXPECT_EQ(utc_text(-62'135'596'800'000'000), "0001-01-01T00:00:00.000000Z");
  EXPECT_EQ(utc_text(-62'167'219'200'000'001), "-001-12-31T23:59:59.999999Z");
}

}  // namespace
}  // namespace mavloom::exports
