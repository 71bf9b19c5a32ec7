#include "mavloom/base/compact_integers.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace mavloom::base {
namespace {

using Numbers = std::vector<std::uint64_t>;

CompactIntegers compacted(const Numbers& numbers) {
  CompactIntegers compact;
  for (const std::uint64_t number : numbers) compact.push_back(number);
  compact.finish();
  return compact;
}

Numbers expanded(const CompactIntegers& compact) {
  Numbers numbers(compact.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = compact[i];
  return numbers;
}

TEST(CompactIntegers, GiveBackNumbersOfEveryWidthOnAnySlope) {
  std::mt19937_64 random(1);
  for (unsigned width = 0; width <= 64; ++width) {
    for (const std::int64_t slope : {INT64_C(0), INT64_C(-20'000), INT64_C(1) << 40}) {
      Numbers numbers(random() % (2 * CompactIntegers::block_size + 2));
      std::uint64_t line = random();
      for (std::uint64_t& number : numbers) {
        line += static_cast<std::uint64_t>(slope);
        number = line + (width == 0 ? 0 : random() >> (64 - width));
      }
      ASSERT_EQ(expanded(compacted(numbers)), numbers) << width << " bits, slope " << slope;
    }
  }
}

TEST(CompactIntegers, HoldTheExtremesAndNothing) {
  const Numbers extremes = {0, UINT64_MAX, INT64_MAX, UINT64_C(1) << 63U, 0, UINT64_C(1) << 63U};
  EXPECT_EQ(expanded(compacted(extremes)), extremes);
  EXPECT_EQ(expanded(compacted({7})), Numbers{7});
  EXPECT_TRUE(compacted({}).empty());
  EXPECT_EQ(compacted({}).count_up_to(5), 0U);
}

TEST(CompactIntegers, TakeFewBitsForTimesWithJitter) {
  std::mt19937_64 random(2);
  Numbers times(10 * CompactIntegers::block_size);
  for (std::size_t i = 0; i < times.size(); ++i)
    times[i] = 1'700'000'000'000'000 + i * 100'000 + random() % 1000;
  EXPECT_LT(compacted(times).size_in_bytes(), 2 * times.size());
}

TEST(CompactIntegers, CountAsABinarySearchDoesFromAnyHint) {
  std::mt19937_64 random(3);
  Numbers numbers(1000);
  for (std::uint64_t& number : numbers) number = random() % 1500;
  std::ranges::sort(numbers);
  const CompactIntegers compact = compacted(numbers);
  for (std::uint64_t limit = 0; limit <= 1500; ++limit) {
    const std::size_t hint = random() % (numbers.size() + 1);
    const std::size_t below = std::ranges::lower_bound(numbers, limit) - numbers.begin();
    const std::size_t up_to = std::ranges::upper_bound(numbers, limit) - numbers.begin();
    ASSERT_EQ(compact.count_below(limit, hint), below) << limit << " from " << hint;
    ASSERT_EQ(compact.count_up_to(limit, hint), up_to) << limit << " from " << hint;
    ASSERT_EQ(compact.count_up_to(limit, below), up_to) << limit;
  }
}

}  // namespace
}  // namespace mavloom::base
