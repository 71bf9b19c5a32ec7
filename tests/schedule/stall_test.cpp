#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cstddef>

#include "mavloom/schedule/scheduler.hpp"

namespace mavloom::schedule {
namespace {

using namespace std::chrono_literals;

// A transfer begins while the program is held up, beside 28 streams that come together at 10 Hz, as
// ArduPilot's do. Returns its bytes a second from 5 to 25 s after that.
double transfer_rate_after(Duration stall) {
  constexpr std::size_t frame_size = 37;
  std::array<Stream, 28> streams;
  Scheduler scheduler({.budget = 2400});
  const Instant start(1h);
  const Instant stalled = start + 5s;
  const Instant resumed = stalled + stall;
  for (Stream& stream : streams) scheduler.set(stream, {.frame_size = frame_size}, start);

  std::size_t transferred = 0;
  for (Instant now = start; now < resumed + 25s; now += 2ms) {
    if ((now - start) % 100ms == 0ms) {
      for (Stream& stream : streams) scheduler.on_sample(stream, now);
    }
    if (now >= stalled && now < resumed) continue;
    if (now == resumed) scheduler.on_bulk();
    scheduler.begin_pass(now);
    while (const auto turn = scheduler.next(now)) {
      scheduler.sent(*turn, frame_size);
      if (turn->kind == Turn::Kind::bulk && now >= resumed + 5s) transferred += frame_size;
    }
  }
  return static_cast<double>(transferred) / 20;
}

TEST(StalledScheduler, GivesATransferItsShareThoughEveryStreamIsLate) {
  for (const Duration stall : {0ms, 100ms, 500ms, 2000ms, 15000ms}) {
    EXPECT_NEAR(transfer_rate_after(stall), 1188, 100) << to_seconds(stall) << " s";
  }
}

}  // namespace
}  // namespace mavloom::schedule
