#include "route/recent_frames.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <random>

namespace mavloom::route {
namespace {

using namespace std::chrono_literals;
using Sightings = std::vector<std::pair<Instant, std::uint32_t>>;

Sightings sightings_in(RecentFrames& recent, std::uint64_t key, Instant since) {
  Sightings found;
  recent.for_each(key, since, [&](const RecentFrames::Entry& entry) {
    found.emplace_back(recent.time_of(entry), entry.mark);
    return true;
  });
  return found;
}

// The pauses add up to days, so the 32 bits of an entry's time wrap many times.
TEST(RecentFrames, AgreeWithAPlainListThroughLongPauses) {
  constexpr std::size_t capacity = 16;
  const std::vector<Duration> pauses{0us, 1us, 1ms, 2s, 10min, 59min, 4'294'967'296us};
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> keys(24);
  std::ranges::generate(keys, std::ref(random));
  RecentFrames recent(capacity);
  std::deque<std::tuple<std::uint64_t, Instant, std::uint32_t>> newest_first;
  Instant now(5s);
  std::size_t found = 0;
  for (std::uint32_t mark = 0; mark < 5000; ++mark) {
    now += pauses[random() % (mark % 100 < 50 ? 4 : pauses.size())];
    const std::uint64_t key = keys[random() % keys.size()];
    const Instant since = now - (mark % 2 == 0 ? 2s : RecentFrames::max_age);
    Sightings expected;
    for (const auto& [its_key, time, its_mark] : newest_first) {
      if (its_key == key && time >= since) expected.emplace_back(time, its_mark);
    }
    ASSERT_EQ(sightings_in(recent, key, since), expected) << mark;
    found += expected.size();
    recent.add(key, now, mark);
    newest_first.emplace_front(key, now, mark);
    if (newest_first.size() > capacity) newest_first.pop_back();
  }
  EXPECT_GT(found, 500U);
}

TEST(RecentFrames, AChainSpansTheLargestRing) {
  constexpr std::uint32_t capacity = 65'536;
  constexpr std::uint64_t key = 2;
  const Instant now(1s);
  RecentFrames recent(capacity);
  recent.add(key, now, 1);
  for (std::uint64_t i = 2; i < capacity; ++i) recent.add(2 * i + 1, now, 0);
  recent.add(key, now, 2);
  EXPECT_EQ(sightings_in(recent, key, now), (Sightings{{now, 2}, {now, 1}}));
  recent.add(1, now, 0);
  EXPECT_EQ(sightings_in(recent, key, now), (Sightings{{now, 2}}));
}

}  // namespace
}  // namespace mavloom::route
