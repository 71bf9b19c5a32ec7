#include "mavloom/node/replay_hold.hpp"

#include <string>

#include "mavloom/log/writers.hpp"
#include "mavloom/node/loop_thread.hpp"
#include "node/bench.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using ReplayHold = HubBench;

TEST_F(ReplayHold, AReplayAtFullSpeedWaitsForItsReaderAndLosesNothing) {
  constexpr std::uint32_t frames = 300;
  std::string tlog;
  for (std::uint32_t i = 0; i < frames; ++i) {
    log::append_tlog_record(tlog, frame_of(msg::Attitude{.time_boot_ms = i}, autopilot).frame(),
                            WallTime(std::chrono::seconds(1'700'000'000 + i)));
  }
  std::uint32_t heard = 0;
  std::uint32_t room = 10;
  const node::Component reader = hub.attach(station, [&](wire::Frame frame, const auto&) {
    EXPECT_EQ(frame.as<msg::Attitude>()->time_boot_ms, heard++);
  });
  node::Subscription hold = node::hold_replays_while(hub, [&] { return heard >= room; });
  const TempFolder folder;
  open(hub, "file:" + folder.write("a.tlog", tlog) + "?speed=max");

  net.run_for(5s);
  EXPECT_EQ(heard, 10U);
  room = 100;
  net.run_for(1s);
  EXPECT_EQ(heard, 100U);
  hold = {};
  net.run_for(1s);
  EXPECT_EQ(heard, frames);
}

TEST(LoopThread, RunsACallOnItsOwnThreadAndPassesOnWhatThatThrows) {
  node::EventLoop loop;
  node::LoopThread thread(loop);
  bool was_there = false;
  thread.call([&] { was_there = thread.is_current(); });
  EXPECT_TRUE(was_there);
  EXPECT_FALSE(thread.is_current());
  EXPECT_THROW(thread.call([] { throw std::runtime_error("no"); }), std::runtime_error);
}

}  // namespace
}  // namespace mavloom::test
